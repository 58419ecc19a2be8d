#include "profiler/adapters/coreclr/il_patches.h"

#include <stdlib.h>

enum {
    STALE_LIMIT = 256,
    METHODS_OF_TYPE_LIMIT = 256,
    TYPE_NAME_SIZE = 128,

    DETOUR_SIZE_LIMIT = 48,
    DETOUR_STACK_DEPTH = 2, /* a hook's argument and its address */

    /* A signature has the convention, the number of parameters, the result's type, and theirs. */
    C_CALLING_CONVENTION = 1,
    NATIVE_CALLING_CONVENTION = 9,
    TYPE_VOID = 1,
    TYPE_INT32 = 8,
    TYPE_INTPTR = 0x18,
    FIRST_SIGNATURE_TOKEN = 0x11000001,

    FAT_HEADER = 0x3003, /* kind 3, and a size of three 32-bit words */
    HAS_HANDLERS = 8,
    TINY_STACK_DEPTH = 8,
};

/* Methods whose precompiled code must not be used, as it contains a body that was replaced. */
static struct {
    struct clr_method methods[STALE_LIMIT];
    uint32_t count;
} stale;

/* Set at launch, and constant afterwards. */
static bool are_wanted;

/* Returns 0 if there is no type of that NAME. */
static clr_token find_type(struct clr_object *metadata, const char16_t *name)
{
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
    clr_token token = find_type(metadata, type);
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
 * the library has is preferred. Returns 0 on failure. */
static clr_token signature_token(const struct core_library *library, const uint8_t *signature,
                                 uint32_t size)
{
    const uint8_t *found;
    uint32_t found_size;
    for (clr_token token = FIRST_SIGNATURE_TOKEN;
         CLR_ON(library->metadata, GetSigFromToken, token, &found, &found_size); token++)
        if (found_size == size && memcmp(found, signature, size) == 0)
            return token;
    return define_signature(library->module, signature, size);
}

static bool define_signatures(const struct core_library *library, struct detour *detour)
{
    static const uint8_t before[] = {C_CALLING_CONVENTION, 0, TYPE_VOID};
    static const uint8_t after[] = {C_CALLING_CONVENTION, 1, TYPE_VOID, TYPE_INT32};
    detour->before_signature = define_signature(library->module, before, sizeof before);
    detour->after_signature = define_signature(library->module, after, sizeof after);
    return detour->before_signature && detour->after_signature;
}

static uint8_t *put_instruction(uint8_t *at, uint8_t opcode, uint64_t operand, size_t size)
{
    *at = opcode;
    return wire_put_fixed(at + 1, operand, size);
}

static uint8_t *put_native_call(uint8_t *at, uintptr_t function, clr_token signature)
{
    at = put_instruction(at, IL_LDC_I8, function, sizeof(uint64_t));
    *at++ = IL_CONV_I;
    return put_instruction(at, IL_CALLI, signature, sizeof signature);
}

static uint8_t *put_jump(uint8_t *at, const uint8_t *target)
{
    return put_instruction(at, IL_BR, (uint64_t)(target - (at + IL_CALL_SIZE)), sizeof(int32_t));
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
    at = wire_put_fixed(at, stack_depth + DETOUR_STACK_DEPTH, sizeof(uint16_t));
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

bool il_hook_entry(const struct core_library *library, clr_token method, il_entry_hook *hook)
{
    static const uint8_t signature[] = {NATIVE_CALLING_CONVENTION, 1, TYPE_INT32, TYPE_INTPTR};
    struct span old = body_of(library, method);
    struct span old_code = old.bytes ? code_without_handlers(old) : old;
    clr_token token = old_code.bytes ? signature_token(library, signature, sizeof signature) : 0;
    uint8_t *body = token ? malloc(IL_FAT_HEADER_SIZE + DETOUR_SIZE_LIMIT + old_code.size) : NULL;
    if (!body)
        return false;
    uint8_t *at = body + IL_FAT_HEADER_SIZE;
    *at++ = IL_LDC_I4_0;
    *at++ = IL_CONV_I;
    at = put_native_call(at, (uintptr_t)hook, token);
    *at++ = IL_POP;
    put_header(body, mempcpy(at, old_code.bytes, old_code.size), old);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the runtime keeps the body */
    return replace_body(library, method, body);
}

bool il_wrap_calls(const struct core_library *library, const char16_t *type, const char16_t *method,
                   struct il_hooks hooks)
{
    struct detour detour = {.hooks = hooks};
    clr_token methods[METHODS_OF_TYPE_LIMIT];
    if (!il_find_methods(library, type, method, methods, 1) || !define_signatures(library, &detour))
        return false;
    put_instruction(detour.call, IL_CALL, methods[0], sizeof *methods);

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
