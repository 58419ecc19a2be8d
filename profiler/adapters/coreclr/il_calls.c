#include "profiler/adapters/coreclr/il_calls.h"

#include "profiler/adapters/coreclr/il_code.h"
#include "profiler/adapters/coreclr/signatures.h"
#include "profiler/adapters/coreclr/types.h"
#include "profiler/base/id_map.h"

#include <stdlib.h>

enum {
    TOKEN_TABLE_SHIFT = 24,
    TYPE_REF_TABLE = 0x01,
    METHOD_TABLE = 0x06,
    TYPE_SPEC_TABLE = 0x1B,   /* an array, or a generic type with its arguments */
    METHOD_SPEC_TABLE = 0x2B, /* a generic method with its type arguments */
};

#define ARRAY_ALLOCATION CALL_ALLOCATION /* no hash is 0 */

/* A method that implements an interface explicitly has the interface's name in front of its own. */
uint32_t il_call_name(const char16_t *name)
{
    static const char16_t delegate_method[] = u"Invoke";
    const char16_t *end = name;
    for (; *end; end++)
        if (*end == u'.')
            name = end + 1;
    if (end - name == ARRAY_LENGTH(delegate_method) - 1 &&
        memcmp(name, delegate_method, sizeof delegate_method) == 0)
        return CALL_INDIRECT;
    uint64_t hash = 0;
    for (; name < end; name++)
        hash = id_map_hash((hash ^ hash >> 32) + *name);
    return (uint32_t)(hash >> 35) + CALL_FIRST_HASH;
}

struct call_names {
    struct clr_object *metadata;
    char16_t wide[WIDE_NAME_SIZE];
};

static uint32_t name_of_allocation(struct call_names *names, clr_token type)
{
    struct clr_object *metadata = names->metadata;
    struct signature signature = {0};
    uint32_t length;
    if (type >> TOKEN_TABLE_SHIFT == TYPE_SPEC_TABLE &&
        CLR_ON(metadata, GetTypeSpecFromToken, type, &signature.at, &length)) {
        signature.end = signature.at + length;
        type = generic_type_of(&signature);
    }
    if (!type)
        return ARRAY_ALLOCATION;
    bool is_named =
        type >> TOKEN_TABLE_SHIFT == TYPE_REF_TABLE
            ? CLR_ON(metadata, GetTypeRefProps, type, NULL, names->wide, WIDE_NAME_SIZE, &length)
            : CLR_ON(metadata, GetTypeDefProps, type, names->wide, WIDE_NAME_SIZE, &length, NULL,
                     NULL);
    names->wide[WIDE_NAME_SIZE - 1] = 0;
    return is_named ? il_call_name(names->wide) | CALL_ALLOCATION : CALL_HELPER;
}

/* A structure is allocated by `box`, and not where it is constructed. A string is allocated by a
 * call. */
uint32_t il_allocation_name(const void *class)
{
    struct type type;
    type_describe(class, &type);
    if (type.rank)
        return ARRAY_ALLOCATION;
    struct call_names *names = type.module && !type_is_value(class) ? malloc(sizeof *names) : NULL;
    if (!names)
        return CALL_HELPER;
    names->metadata = metadata_open(type.module);
    uint32_t name = names->metadata ? name_of_allocation(names, type.token) : CALL_HELPER;
    metadata_close(names->metadata);
    free(names);
    return name == (il_call_name(u"String") | CALL_ALLOCATION) ? il_call_name(u"FastAllocateString")
                                                               : name;
}

/* Sets TYPE to the method's. */
static uint32_t name_of_method(struct call_names *names, clr_token token, clr_token *type)
{
    struct clr_object *metadata = names->metadata;
    uint32_t length;
    if (token >> TOKEN_TABLE_SHIFT == METHOD_SPEC_TABLE &&
        !CLR_ON(metadata, GetMethodSpecProps, token, &token, NULL, NULL))
        return CALL_INDIRECT;
    bool is_named = token >> TOKEN_TABLE_SHIFT == METHOD_TABLE
                        ? CLR_ON(metadata, GetMethodProps, token, type, names->wide, WIDE_NAME_SIZE,
                                 &length, NULL, NULL, NULL, NULL, NULL)
                        : CLR_ON(metadata, GetMemberRefProps, token, type, names->wide,
                                 WIDE_NAME_SIZE, &length, NULL, NULL);
    names->wide[WIDE_NAME_SIZE - 1] = 0;
    return is_named ? il_call_name(names->wide) : CALL_INDIRECT;
}

static bool allocates(unsigned opcode)
{
    return opcode == IL_NEWOBJ || opcode == IL_NEWARR;
}

static bool calls_helper(unsigned opcode)
{
    return allocates(opcode) || opcode == IL_BOX || opcode == IL_THROW;
}

static bool calls_method(unsigned opcode)
{
    return opcode == IL_CALL || opcode == IL_CALLVIRT || opcode == IL_NEWOBJ || opcode == IL_CALLI;
}

static struct span code_of(clr_id function, clr_id *module)
{
    clr_token token;
    const uint8_t *body;
    uint32_t size;
    return CLR(GetFunctionInfo2, function, NULL, NULL, module, &token, 0, NULL, NULL) &&
                   CLR(GetILFunctionBody, *module, token, &body, &size)
               ? il_code_of_body((struct span){body, size})
               : (struct span){0};
}

static uint32_t count_calls(struct span code)
{
    uint32_t count = 0;
    for (struct il_instruction at = {0}; il_next_instruction(code, &at);)
        count += (uint32_t)calls_helper(at.opcode) + calls_method(at.opcode) + allocates(at.opcode);
    return count;
}

static void fill_calls(struct inlined_method *method, struct span code, struct call_names *names)
{
    uint32_t block_start = 0;
    for (struct il_instruction at = {0}; il_next_instruction(code, &at);) {
        struct il_call call = {CALL_HELPER, at.offset, block_start};
        clr_token type = 0;
        if (calls_helper(at.opcode))
            method->calls[method->call_count++] = call;
        if (calls_method(at.opcode)) {
            call.name = at.opcode == IL_CALLI
                            ? CALL_INDIRECT
                            : name_of_method(names, span_u32(code, at.offset + 1), &type);
            method->calls[method->call_count++] = call;
        }
        if (allocates(at.opcode)) {
            call.name = name_of_allocation(names, type);
            method->calls[method->call_count++] = call;
        }
        if (il_ends_block(at.opcode))
            block_start = at.end;
    }
}

struct inlined_method *il_list_calls(clr_id function)
{
    clr_id module;
    struct span code = code_of(function, &module);
    struct call_names *names = code.bytes ? malloc(sizeof *names) : NULL;
    if (!names)
        return NULL;
    names->metadata = metadata_open(module);
    struct inlined_method *method =
        names->metadata ? calloc(1, sizeof *method + count_calls(code) * sizeof *method->calls)
                        : NULL;
    if (method)
        fill_calls(method, code, names);
    metadata_close(names->metadata);
    free(names);
    return method;
}

bool il_is_trivial(clr_id function)
{
    clr_id module;
    struct span code = code_of(function, &module);
    for (struct il_instruction at = {0}; il_next_instruction(code, &at);)
        if (calls_method(at.opcode) || (il_ends_block(at.opcode) && at.opcode != IL_RET))
            return false;
    return code.bytes != NULL;
}
