#include "profiler/adapters/coreclr/il_patches.h"

#include <stdlib.h>

enum {
    STALE_LIMIT = 256,
    METHODS_OF_TYPE_LIMIT = 256,

    DETOUR_SIZE_LIMIT = 48,
    DETOUR_STACK_DEPTH = 2, /* a hook's argument and its address */

    FAT_HEADER = 0x3003, /* kind 3, and a size of three 32-bit words */
    HAS_HANDLERS = 8,
    TINY_STACK_DEPTH = 8,
};

/* Methods whose precompiled code must not be used, as it contains a body that was replaced. */
static struct {
    struct clr_method methods[STALE_LIMIT];
    uint32_t count;
} stale;

uint32_t il_find_methods(const struct core_library *library, const char16_t *type,
                         const char16_t *name, clr_token *methods, uint32_t capacity)
{
    struct clr_object *metadata = library->metadata;
    clr_token token;
    void *position = NULL;
    uint32_t count = 0;
    if (CLR_ON(metadata, FindTypeDefByName, type, 0, &token))
        (void)CLR_ON(metadata, EnumMethodsWithName, &position, token, name, methods, capacity,
                     &count);
    if (position)
        (void)CLR_ON(metadata, CloseEnum, position);
    return count;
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

bool il_replace_body(const struct core_library *library, clr_token method, const uint8_t *body)
{
    return CLR(SetILFunctionBody, library->module, method, body) &&
           (!library->is_precompiled || note_stale_code(library->module, method));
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
    CLR_LISTEN(JITCachedFunctionSearchStarted, on_precompiled_code_sought);
}

struct detour {
    struct il_hooks hooks;
    uint8_t call[IL_CALL_SIZE];
    clr_token before_signature;
    clr_token after_signature;
};

static bool define_signatures(clr_id module, struct detour *detour)
{
    enum {
        FOR_WRITING = 1,
        C_CALLING_CONVENTION = 1,
        TYPE_VOID = 1,
        TYPE_INT32 = 8,
    };
    static const struct clr_guid iid_metadata_emit = {
        0xBA3FEE4C, 0xECB9, 0x4E41, {0x83, 0xB7, 0x18, 0x3F, 0xA4, 0x1C, 0xD8, 0x59}};
    /* The convention is followed by the number of parameters, the result's type, and theirs. */
    static const uint8_t before[] = {C_CALLING_CONVENTION, 0, TYPE_VOID};
    static const uint8_t after[] = {C_CALLING_CONVENTION, 1, TYPE_VOID, TYPE_INT32};
    struct clr_object *emit;
    if (!CLR(GetModuleMetaData, module, FOR_WRITING, &iid_metadata_emit, &emit))
        return false;
    bool defined =
        CLR_ON(emit, GetTokenFromSig, before, sizeof before, &detour->before_signature) &&
        CLR_ON(emit, GetTokenFromSig, after, sizeof after, &detour->after_signature);
    CLR_FUNCTION(emit, Release)(emit);
    return defined;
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

/* Returns a body with a detour for each of the calls in OLD, or null. */
static uint8_t *rewrite(const struct detour *detour, struct span old)
{
    bool is_tiny = il_has_tiny_header(old);
    uint16_t flags = is_tiny ? FAT_HEADER : span_u16(old, 0);
    struct span old_code = il_code_of_body(old);
    if (!old_code.bytes || (flags & HAS_HANDLERS))
        return NULL;
    size_t most_calls = old_code.size / IL_CALL_SIZE;
    uint8_t *body = malloc(IL_FAT_HEADER_SIZE + old_code.size + most_calls * DETOUR_SIZE_LIMIT);
    if (!body)
        return NULL;
    uint8_t *code = body + IL_FAT_HEADER_SIZE;
    uint8_t *end = mempcpy(code, old_code.bytes, old_code.size);
    for (uint8_t *site; (site = memmem(code, old_code.size, detour->call, IL_CALL_SIZE));)
        end = add_detour(detour, site, end);

    uint32_t stack_depth = is_tiny ? TINY_STACK_DEPTH : span_u16(old, IL_FAT_STACK_DEPTH_OFFSET);
    clr_token locals = is_tiny ? 0 : span_u32(old, IL_FAT_LOCALS_OFFSET);
    uint8_t *at = wire_put_fixed(body, flags, sizeof(uint16_t));
    at = wire_put_fixed(at, stack_depth + DETOUR_STACK_DEPTH, sizeof(uint16_t));
    at = wire_put_fixed(at, (uint64_t)(end - code), sizeof(uint32_t));
    wire_put_fixed(at, locals, sizeof locals);
    return body;
}

bool il_wrap_calls(const struct core_library *library, const char16_t *type, const char16_t *method,
                   struct il_hooks hooks)
{
    struct detour detour = {.hooks = hooks};
    clr_token methods[METHODS_OF_TYPE_LIMIT];
    if (!il_find_methods(library, type, method, methods, 1) ||
        !define_signatures(library->module, &detour))
        return false;
    put_instruction(detour.call, IL_CALL, methods[0], sizeof *methods);

    bool found = false;
    uint32_t count = il_find_methods(library, type, NULL, methods, ARRAY_LENGTH(methods));
    for (uint32_t i = count; i-- > 0;) {
        const uint8_t *old;
        uint32_t size;
        if (!CLR(GetILFunctionBody, library->module, methods[i], &old, &size) ||
            !memmem(old, size, detour.call, IL_CALL_SIZE))
            continue;
        const uint8_t *body = rewrite(&detour, (struct span){old, size});
        found = body && il_replace_body(library, methods[i], body);
        if (!found) /* NOLINT(clang-analyzer-unix.Malloc): the runtime keeps the body */
            break;
    }
    return found;
}
