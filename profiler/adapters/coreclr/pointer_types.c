#include "profiler/adapters/coreclr/pointer_types.h"

enum {
    TYPE_DESC_TAG = 2, /* this bit of an id is set if it leads to a TypeDesc, not a MethodTable */
    PARAMETER_LIMIT = 0xFFFF,

    /* The low byte of a TypeDesc's first field, from ECMA-335 II.23.1.16. */
    KIND_POINTER = 0x0F,
    KIND_BY_REFERENCE = 0x10,
    KIND_FUNCTION_POINTER = 0x1B,
};

/* Offsets in a TypeDesc, on a 64-bit CPU. */
struct places {
    uint8_t target;
    uint8_t parameter_count; /* the calling convention follows it */
    uint8_t signature;
};

static const struct places *places_in_this_version(void)
{
    static const struct places by_version[] = {
        [5] = {16, 4, 16}, [6] = {16, 4, 16},  [7] = {8, 4, 16},
        [8] = {8, 16, 24}, [9] = {16, 24, 32}, [10] = {16, 24, 32},
    };
    bool is_known = sizeof(void *) == sizeof(uint64_t) &&
                    coreclr.major_version < ARRAY_LENGTH(by_version) &&
                    by_version[coreclr.major_version].target != 0;
    return is_known ? &by_version[coreclr.major_version] : NULL;
}

/* Before .NET 8, each unmanaged calling convention makes a type of its own. */
static void describe_function(const uint8_t *description, const struct places *places,
                              struct pointer_type *pointer)
{
    static const char *const by_convention[] = {
        [0] = "delegate*",
        [1] = "delegate* unmanaged[Cdecl]",
        [2] = "delegate* unmanaged[Stdcall]",
        [3] = "delegate* unmanaged[Thiscall]",
        [4] = "delegate* unmanaged[Fastcall]",
        [9] = "delegate* unmanaged",
    };
    pointer->prefix = by_convention[0];
    if (!places)
        return;
    const uint32_t *numbers = (const void *)(description + places->parameter_count);
    uint32_t parameters = numbers[0];
    uint32_t convention = numbers[1];
    if (parameters > PARAMETER_LIMIT || convention >= ARRAY_LENGTH(by_convention) ||
        !by_convention[convention])
        return;
    pointer->prefix = by_convention[convention];
    pointer->types = (const void *)(description + places->signature);
    pointer->count = parameters + 1;
}

bool pointer_type_describe(clr_id class, struct pointer_type *pointer)
{
    *pointer = (struct pointer_type){0};
    if (!((uintptr_t) class & TYPE_DESC_TAG))
        return false;
    const uint8_t *description = (const uint8_t *)class - TYPE_DESC_TAG;
    const struct places *places = places_in_this_version();
    uint8_t kind = (uint8_t) * (const uint32_t *)(const void *)description;
    if (kind == KIND_FUNCTION_POINTER) {
        describe_function(description, places, pointer);
        return true;
    }
    if (kind != KIND_POINTER && kind != KIND_BY_REFERENCE)
        return false;
    pointer->suffix = kind == KIND_POINTER ? "*" : "&";
    if (places) {
        pointer->types = (const void *)(description + places->target);
        pointer->count = 1;
    }
    return true;
}
