#include "profiler/adapters/coreclr/il_patches.h"

#include <stdlib.h>

enum {
    STALE_LIMIT = 1024,
    METHODS_OF_TYPE_LIMIT = 256,
    TYPE_NAME_SIZE = 128,

    DETOUR_SIZE_LIMIT = 48,
    ADDED_STACK_DEPTH = 3, /* the most that any added code needs */

    FIRST_SIGNATURE_TOKEN = 0x11000001,

    FAT_HEADER = 0x3003, /* kind 3, and a size of three 32-bit words */
    HAS_HANDLERS = 8,
    TINY_STACK_DEPTH = 8,

    HANDLER_SECTION = 1,
    FAT_SECTION = 0x40,
    FAT_CLAUSE_SIZE = 24,
    IS_FILTER = 1,
};

/* Methods whose precompiled code must not be used, as it contains a body that was replaced. */
static struct {
    struct clr_method methods[STALE_LIMIT];
    uint32_t count;
} stale;

/* Set at launch, and constant afterwards. */
static bool are_wanted;

clr_token il_find_type(const struct core_library *library, const char16_t *name)
{
    struct clr_object *metadata = library->metadata;
    char16_t part[TYPE_NAME_SIZE];
    clr_token type = 0;
    do {
        size_t length = 0;
        while (*name && *name != u'/' && length < TYPE_NAME_SIZE - 1)
            part[length++] = *name++;
        part[length] = u'\0';
        if (!CLR_ON(metadata, FindTypeDefByName, part, type, &type))
            return 0;
    } while (*name++);
    return type;
}

uint32_t il_find_methods(const struct core_library *library, const char16_t *type,
                         const char16_t *name, clr_token *methods, uint32_t capacity)
{
    struct clr_object *metadata = library->metadata;
    clr_token token = il_find_type(library, type);
    void *position = NULL;
    uint32_t count = 0;
    if (token)
        (void)CLR_ON(metadata, EnumMethodsWithName, &position, token, name, methods, capacity,
                     &count);
    if (position)
        (void)CLR_ON(metadata, CloseEnum, position);
    return count;
}

/* The header, code and handlers of METHOD. The result has null bytes on failure. */
static struct span body_of(const struct core_library *library, clr_token method)
{
    const uint8_t *body;
    uint32_t size;
    return CLR(GetILFunctionBody, library->module, method, &body, &size) ? (struct span){body, size}
                                                                         : (struct span){0};
}

static bool note_stale_code(clr_id module, clr_token method)
{
    struct clr_object *inliners;
    clr_bool incomplete;
    uint32_t count = 0;
    if (stale.count == STALE_LIMIT || !CLR(EnumNgenModuleMethodsInliningThisMethod, module, module,
                                           method, &incomplete, &inliners))
        return false;
    stale.methods[stale.count++] = (struct clr_method){module, method};
    (void)CLR_ON(inliners, Next, STALE_LIMIT - stale.count, stale.methods + stale.count, &count);
    CLR_FUNCTION(inliners, Release)(inliners);
    stale.count += count;
    return stale.count < STALE_LIMIT;
}

/* BODY has to last for good. */
static bool replace_body(const struct core_library *library, clr_token method, const uint8_t *body)
{
    return CLR(SetILFunctionBody, library->module, method, body) &&
           (!library->is_precompiled || note_stale_code(library->module, method));
}

bool il_overwrite(const struct core_library *library, clr_token method, const uint8_t *old,
                  const uint8_t *new, size_t size)
{
    struct span body = body_of(library, method);
    const uint8_t *found = body.bytes ? memmem(body.bytes, body.size, old, size) : NULL;
    uint8_t *copy = found ? malloc(body.size) : NULL;
    if (!copy)
        return false;
    memcpy(copy, body.bytes, body.size);
    memcpy(copy + (found - body.bytes), new, size);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the runtime keeps the body */
    return replace_body(library, method, copy);
}

static clr_result on_precompiled_code_sought(CLR_SELF, clr_id function, clr_bool *use)
{
    struct clr_method method;
    if (CLR(GetFunctionInfo2, function, NULL, NULL, &method.module, &method.token, 0, NULL, NULL))
        for (uint32_t i = 0; i < stale.count; i++)
            if (stale.methods[i].module == method.module && stale.methods[i].token == method.token)
                *use = false;
    return CLR_OK;
}

void il_patches_listen(void)
{
    are_wanted = true;
    CLR_LISTEN(JITCachedFunctionSearchStarted, on_precompiled_code_sought);
}

bool il_patches_are_wanted(void)
{
    return are_wanted;
}

struct detour {
    struct il_hooks hooks;
    uint8_t call[IL_CALL_SIZE];
    clr_token before_signature;
    clr_token after_signature;
};

/* Returns 0 on failure. */
static clr_token define_signature(clr_id module, const uint8_t *signature, uint32_t size)
{
    enum {
        FOR_WRITING = 1
    };
    static const struct clr_guid iid_metadata_emit = {
        0xBA3FEE4C, 0xECB9, 0x4E41, {0x83, 0xB7, 0x18, 0x3F, 0xA4, 0x1C, 0xD8, 0x59}};
    struct clr_object *emit;
    clr_token token;
    if (!CLR(GetModuleMetaData, module, FOR_WRITING, &iid_metadata_emit, &emit))
        return 0;
    bool defined = CLR_ON(emit, GetTokenFromSig, signature, size, &token);
    CLR_FUNCTION(emit, Release)(emit);
    return defined ? token : 0;
}

/* To define a signature, the runtime copies all metadata, which takes 6 ms and 4 MB. So one that
 * the library has is preferred. */
clr_token il_signature_token(const struct core_library *library, struct span signature)
{
    const uint8_t *found;
    uint32_t found_size;
    for (clr_token token = FIRST_SIGNATURE_TOKEN;
         CLR_ON(library->metadata, GetSigFromToken, token, &found, &found_size); token++)
        if (found_size == signature.size && memcmp(found, signature.bytes, found_size) == 0)
            return token;
    return define_signature(library->module, signature.bytes, (uint32_t)signature.size);
}

static bool define_signatures(const struct core_library *library, struct detour *detour)
{
    static const uint8_t before[] = {IL_C_CONVENTION, 0, IL_TYPE_VOID};
    static const uint8_t after[] = {IL_C_CONVENTION, 1, IL_TYPE_VOID, IL_TYPE_INT32};
    detour->before_signature = define_signature(library->module, before, sizeof before);
    detour->after_signature = define_signature(library->module, after, sizeof after);
    return detour->before_signature && detour->after_signature;
}

static uint8_t *put_native_call(uint8_t *at, uintptr_t function, clr_token signature)
{
    return il_put(il_put_address(at, function), IL_CALLI, signature, sizeof signature);
}

static uint8_t *put_jump(uint8_t *at, const uint8_t *target)
{
    return il_put(at, IL_BR, (uint64_t)(target - (at + IL_CALL_SIZE)), sizeof(int32_t));
}

/* The call at SITE becomes a jump of the same size to new code at END, so no other jump changes.
 * Returns the new end. */
static uint8_t *add_detour(const struct detour *detour, uint8_t *site, uint8_t *end)
{
    put_jump(site, end);
    if (detour->hooks.before)
        end = put_native_call(end, (uintptr_t)detour->hooks.before, detour->before_signature);
    end = mempcpy(end, detour->call, IL_CALL_SIZE);
    if (detour->hooks.after) {
        *end++ = detour->hooks.has_result ? IL_DUP : IL_LDC_I4_0;
        end = put_native_call(end, (uintptr_t)detour->hooks.after, detour->after_signature);
    }
    return put_jump(end, site + IL_CALL_SIZE);
}

/* Returns the code of BODY. That has no bytes if there are handlers, whose offsets would have to be
 * changed with it. */
static struct span code_without_handlers(struct span body)
{
    bool has_handlers = !il_has_tiny_header(body) && (span_u16(body, 0) & HAS_HANDLERS);
    return has_handlers ? (struct span){0} : il_code_of_body(body);
}

/* Gives BODY, whose code ends at END, a fat header with the locals of OLD and room for hooks. */
static void put_header(uint8_t *body, const uint8_t *end, struct span old)
{
    bool is_tiny = il_has_tiny_header(old);
    uint32_t stack_depth = is_tiny ? TINY_STACK_DEPTH : span_u16(old, IL_FAT_STACK_DEPTH_OFFSET);
    clr_token locals = is_tiny ? 0 : span_u32(old, IL_FAT_LOCALS_OFFSET);
    uint8_t *at = wire_put_fixed(body, is_tiny ? FAT_HEADER : span_u16(old, 0), sizeof(uint16_t));
    at = wire_put_fixed(at, stack_depth + ADDED_STACK_DEPTH, sizeof(uint16_t));
    at = wire_put_fixed(at, (uint64_t)(end - (body + IL_FAT_HEADER_SIZE)), sizeof(uint32_t));
    wire_put_fixed(at, locals, sizeof locals);
}

/* Returns a body with a detour for each of the calls in OLD, or null. */
static uint8_t *rewrite(const struct detour *detour, struct span old)
{
    struct span old_code = code_without_handlers(old);
    if (!old_code.bytes)
        return NULL;
    size_t most_calls = old_code.size / IL_CALL_SIZE;
    uint8_t *body = malloc(IL_FAT_HEADER_SIZE + old_code.size + most_calls * DETOUR_SIZE_LIMIT);
    if (!body)
        return NULL;
    uint8_t *code = body + IL_FAT_HEADER_SIZE;
    uint8_t *end = mempcpy(code, old_code.bytes, old_code.size);
    for (uint8_t *site; (site = memmem(code, old_code.size, detour->call, IL_CALL_SIZE));)
        end = add_detour(detour, site, end);
    put_header(body, end, old);
    return body;
}

/* An exception handler, with the members in the order of the body's section. */
enum clause_member {
    CLAUSE_KIND,
    CLAUSE_TRY_OFFSET,
    CLAUSE_TRY_SIZE,
    CLAUSE_HANDLER_OFFSET,
    CLAUSE_HANDLER_SIZE,
    CLAUSE_CLASS, /* or the offset of a filter */
    CLAUSE_MEMBERS
};

static size_t section_offset(size_t code_size)
{
    return (IL_FAT_HEADER_SIZE + code_size + 3) / 4 * 4;
}

/* Writes the clauses of SECTION in their fat form, for code that has moved by SHIFT. */
static uint8_t *put_moved_clauses(uint8_t *at, struct span section, size_t shift)
{
    static const uint8_t small_sizes[CLAUSE_MEMBERS] = {2, 2, 1, 2, 1, 4};
    uint32_t header = span_u32(section, 0);
    bool is_fat = header & FAT_SECTION;
    size_t end = is_fat ? header >> 8 : (header >> 8) & UINT8_MAX;
    size_t clause_size = is_fat ? FAT_CLAUSE_SIZE : FAT_CLAUSE_SIZE / 2;
    for (size_t read = sizeof header; read + clause_size <= end && end <= section.size;) {
        bool has_filter = section.bytes[read] & IS_FILTER;
        for (int member = 0; member < CLAUSE_MEMBERS; member++) {
            size_t size = is_fat ? sizeof(uint32_t) : small_sizes[member];
            bool moves = member == CLAUSE_TRY_OFFSET || member == CLAUSE_HANDLER_OFFSET ||
                         (member == CLAUSE_CLASS && has_filter);
            at = wire_put_fixed(at, wire_fixed(section.bytes + read, size) + (moves ? shift : 0),
                                sizeof(uint32_t));
            read += size;
        }
    }
    return at;
}

/* CLAUSE is for CODE, and may be null. */
static bool prepend(const struct core_library *library, clr_token method, struct span code,
                    const uint32_t *clause)
{
    struct span old = body_of(library, method);
    struct span old_code = old.bytes ? il_code_of_body(old) : old;
    size_t start = section_offset(code.size + old_code.size);
    uint8_t *body = old_code.bytes ? calloc(1, start + 2 * (old.size + FAT_CLAUSE_SIZE)) : NULL;
    if (!body)
        return false;
    uint8_t *at = mempcpy(body + IL_FAT_HEADER_SIZE, code.bytes, code.size);
    put_header(body, mempcpy(at, old_code.bytes, old_code.size), old);

    uint8_t *clauses = at = body + start + sizeof(uint32_t);
    for (int member = 0; clause && member < CLAUSE_MEMBERS; member++)
        at = wire_put_fixed(at, clause[member], sizeof *clause);
    size_t old_start = section_offset(old_code.size);
    if (!code_without_handlers(old).bytes && old_start < old.size)
        at = put_moved_clauses(at, (struct span){old.bytes + old_start, old.size - old_start},
                               code.size);
    if (at > clauses) {
        body[0] |= HAS_HANDLERS;
        wire_put_fixed(body + start,
                       (uint64_t)(at - (body + start)) << 8 | FAT_SECTION | HANDLER_SECTION,
                       sizeof(uint32_t));
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the runtime keeps the body */
    return replace_body(library, method, body);
}

bool il_prepend(const struct core_library *library, clr_token method, struct span code)
{
    return prepend(library, method, code, NULL);
}

/* Returns null on failure. */
static uint8_t *put_hook_call(const struct core_library *library, uint8_t *at, il_entry_hook *hook)
{
    static const uint8_t signature[] = {IL_NATIVE_CONVENTION, 1, IL_TYPE_INT32, IL_TYPE_INTPTR};
    clr_token token = il_signature_token(library, (struct span){signature, sizeof signature});
    *at++ = IL_LDC_I4_0;
    *at++ = IL_CONV_I;
    at = put_native_call(at, (uintptr_t)hook, token);
    *at++ = IL_POP;
    return token ? at : NULL;
}

bool il_hook_entry(const struct core_library *library, clr_token method, il_entry_hook *hook)
{
    uint8_t code[DETOUR_SIZE_LIMIT];
    const uint8_t *end = put_hook_call(library, code, hook);
    return end && il_prepend(library, method, (struct span){code, (size_t)(end - code)});
}

bool il_prepend_guarded(const struct core_library *library, clr_token method, struct span tried,
                        il_entry_hook *afterwards)
{
    static const uint8_t leave_and_catch[] = {IL_LEAVE_SHORT, 3, IL_POP, IL_LEAVE_SHORT, 0};
    const uint8_t leave_size = 2;
    uint8_t code[IL_PREFIX_SIZE_LIMIT + sizeof leave_and_catch + DETOUR_SIZE_LIMIT];
    clr_token anything = il_find_type(library, u"System.Object");
    if (!anything || tried.size > IL_PREFIX_SIZE_LIMIT)
        return false;
    uint8_t *at = mempcpy(code, tried.bytes, tried.size);
    at = put_hook_call(library, mempcpy(at, leave_and_catch, sizeof leave_and_catch), afterwards);

    uint32_t try_size = (uint32_t)tried.size + leave_size;
    const uint32_t clause[CLAUSE_MEMBERS] = {[CLAUSE_TRY_SIZE] = try_size,
                                             [CLAUSE_HANDLER_OFFSET] = try_size,
                                             [CLAUSE_HANDLER_SIZE] =
                                                 sizeof leave_and_catch - leave_size,
                                             [CLAUSE_CLASS] = anything};
    return at && prepend(library, method, (struct span){code, (size_t)(at - code)}, clause);
}

bool il_wrap_calls(const struct core_library *library, const char16_t *type, const char16_t *method,
                   struct il_hooks hooks)
{
    struct detour detour = {.hooks = hooks};
    clr_token methods[METHODS_OF_TYPE_LIMIT];
    if (!il_find_methods(library, type, method, methods, 1) || !define_signatures(library, &detour))
        return false;
    il_put(detour.call, IL_CALL, methods[0], sizeof *methods);

    bool found = false;
    uint32_t count = il_find_methods(library, type, NULL, methods, ARRAY_LENGTH(methods));
    for (uint32_t i = count; i-- > 0;) {
        struct span old = body_of(library, methods[i]);
        if (!old.bytes || !memmem(old.bytes, old.size, detour.call, IL_CALL_SIZE))
            continue;
        const uint8_t *body = rewrite(&detour, old);
        found = body && replace_body(library, methods[i], body);
        if (!found) /* NOLINT(clang-analyzer-unix.Malloc): the runtime keeps the body */
            break;
    }
    return found;
}
