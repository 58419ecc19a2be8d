#include "profiler/adapters/coreclr/types.h"

#include <ctype.h>

/* A token's top byte is the number of its metadata table. */
static bool is_type_reference(clr_token token)
{
    enum {
        TYPE_REF_TABLE = 1
    };
    return token >> 24 == TYPE_REF_TABLE;
}

/* The profiling interface describes T[] and T[*] alike, but an empty T[*] is larger. That size is
 * the second field of the class's MethodTable, where every version's collector expects it. */
static bool array_has_bounds(clr_id class)
{
    enum {
        EMPTY_VECTOR_SIZE = 3 * sizeof(void *)
    };
    return ((const uint32_t *)class)[1] > EMPTY_VECTOR_SIZE;
}

void type_describe(clr_id class, struct type *type)
{
    uint32_t element_kind;
    *type = (struct type){0};
    if (!class)
        return;
    type->is_pointer = pointer_type_describe(class, &type->pointer);
    if (type->is_pointer) {
        if (type->pointer.suffix && type->pointer.count > 0)
            type->element = type->pointer.types[0];
        return;
    }
    if (CLR_FUNCTION(coreclr.info, IsArrayClass)(coreclr.info, class, &element_kind, &type->element,
                                                 &type->rank) == CLR_OK) {
        type->has_bounds = array_has_bounds(class);
        return;
    }
    struct type_arguments *arguments = &type->arguments;
    if (!CLR(GetClassIDInfo2, class, &type->module, &type->token, &type->parent,
             TYPE_ARGUMENT_LIMIT, &arguments->count, arguments->classes))
        *type = (struct type){0};
    if (arguments->count > TYPE_ARGUMENT_LIMIT)
        arguments->count = TYPE_ARGUMENT_LIMIT;
}

bool type_is_value(clr_id class)
{
    uint32_t offset;
    return CLR(GetBoxClassLayout, class, &offset);
}

bool type_is_collectible(const struct type *type)
{
    uint32_t flags;
    return !CLR(GetModuleInfo2, type->module, NULL, 0, NULL, NULL, NULL, &flags) ||
           (flags & MODULE_IS_COLLECTIBLE);
}

struct clr_object *metadata_open(clr_id module)
{
    static const struct clr_guid iid_metadata_import_2 = {
        0xFCE5EFA0, 0x8BBA, 0x4F8E, {0xA0, 0x36, 0x8F, 0x20, 0x22, 0xB0, 0x84, 0x66}};
    struct clr_object *metadata = NULL;
    return module && CLR(GetModuleMetaData, module, 0, &iid_metadata_import_2, &metadata) ? metadata
                                                                                          : NULL;
}

void metadata_close(struct clr_object *metadata)
{
    if (metadata)
        CLR_FUNCTION(metadata, Release)(metadata);
}

/* Leaves the type's own name in text->wide, and sets OUTER to what it is nested in, or 0. */
static bool read_type(struct text *text, struct clr_object *metadata, clr_token type,
                      clr_token *outer)
{
    enum {
        VISIBILITY_MASK = 7,
        FIRST_NESTED_VISIBILITY = 2
    };
    uint32_t length;
    uint32_t flags = 0;
    *outer = 0;
    if (is_type_reference(type)) {
        bool found =
            CLR_ON(metadata, GetTypeRefProps, type, outer, text->wide, WIDE_NAME_SIZE, &length);
        if (!is_type_reference(*outer)) /* it is the assembly or module of an outermost type */
            *outer = 0;
        return found;
    }
    return CLR_ON(metadata, GetTypeDefProps, type, text->wide, WIDE_NAME_SIZE, &length, &flags,
                  NULL) &&
           ((flags & VISIBILITY_MASK) < FIRST_NESTED_VISIBILITY ||
            CLR_ON(metadata, GetNestedClassProps, type, outer));
}

void add_type_name(struct text *text, struct clr_object *metadata, clr_token type,
                   const char *nesting)
{
    clr_token inner_to_outer[TYPE_DEPTH_LIMIT + 1] = {type};
    size_t count = 0;
    while (metadata && count < TYPE_DEPTH_LIMIT && inner_to_outer[count] &&
           read_type(text, metadata, inner_to_outer[count], &inner_to_outer[count + 1]))
        count++;
    if (count == 0)
        text_add(text, "?");
    for (size_t i = count; i-- > 0;) {
        if (count == 1 || read_type(text, metadata, inner_to_outer[i], &(clr_token){0}))
            text_add_wide_buffer(text);
        text_add(text, i > 0 ? nesting : "");
    }
}

void remove_arities(struct text *text, size_t from)
{
    size_t length = from;
    for (const char *at = text->bytes + from; *at;) {
        if (*at == '`' && isdigit((unsigned char)at[1]))
            for (at++; isdigit((unsigned char)*at);)
                at++;
        else
            text->bytes[length++] = *at++;
    }
    text_cut(text, length);
}
