#include "profiler/adapters/coreclr/names.h"

#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): as deep as types nest, up to TYPE_DEPTH_LIMIT */

/* Indexed by the element types of ECMA-335 II.23.1.16. */
static const struct {
    const char *class;
    const char *keyword;
} keywords[] = {
    [0x01] = {"Void", "void"},
    [0x02] = {"Boolean", "bool"},
    [0x03] = {"Char", "char"},
    [0x04] = {"SByte", "sbyte"},
    [0x05] = {"Byte", "byte"},
    [0x06] = {"Int16", "int16"},
    [0x07] = {"UInt16", "uint16"},
    [0x08] = {"Int32", "int"},
    [0x09] = {"UInt32", "uint"},
    [0x0A] = {"Int64", "long"},
    [0x0B] = {"UInt64", "ulong"},
    [0x0C] = {"Single", "single"},
    [0x0D] = {"Double", "double"},
    [0x0E] = {"String", "string"},
    [0x16] = {"TypedReference", "typedbyref"},
    [0x18] = {"IntPtr", "intptr"},
    [0x19] = {"UIntPtr", "uintptr"},
    [0x1C] = {"Object", "object"},
};

const char *type_keyword(unsigned element_type)
{
    return element_type < ARRAY_LENGTH(keywords) ? keywords[element_type].keyword : NULL;
}

void add_rank(struct text *text, uint32_t rank)
{
    text_add(text, "[");
    for (uint32_t i = 1; i < rank && !text->is_full; i++)
        text_add(text, ",");
    text_add(text, "]");
}

typedef void class_namer(struct text *text, clr_id class, unsigned depth);

/* As in C#, the result comes after the parameters. */
static void add_function_pointer(struct text *text, const struct pointer_type *pointer,
                                 class_namer *add_part, unsigned depth)
{
    text_add(text, pointer->prefix);
    for (uint32_t i = 1; i <= pointer->count; i++) {
        text_add(text, i == 1 ? "<" : ",");
        add_part(text, pointer->types[i % pointer->count], depth + 1);
    }
    text_add(text, pointer->count > 0 ? ">" : "");
}

static void add_array_or_pointer(struct text *text, const struct type *type, class_namer *add_part,
                                 unsigned depth)
{
    if (type->pointer.prefix) {
        add_function_pointer(text, &type->pointer, add_part, depth);
        return;
    }
    add_part(text, type->element, depth + 1);
    if (type->is_pointer)
        text_add(text, type->pointer.suffix);
    else if (type->rank == 1 && type->has_bounds)
        text_add(text, "[*]");
    else
        add_rank(text, type->rank);
}

static void add_class(struct text *text, clr_id class, unsigned depth)
{
    struct type type;
    type_describe(depth < TYPE_DEPTH_LIMIT && !text->is_full ? class : NULL, &type);
    if (type.rank || type.is_pointer) {
        add_array_or_pointer(text, &type, add_class, depth);
        return;
    }
    size_t start = text->length;
    struct clr_object *metadata = metadata_open(type.module);
    add_type_name(text, metadata, type.token, ".");
    metadata_close(metadata);
    remove_arities(text, start);
    for (uint32_t i = 0; i < type.arguments.count; i++) {
        text_add(text, i == 0 ? "<" : ",");
        add_class(text, type.arguments.classes[i], depth + 1);
    }
    text_add(text, type.arguments.count > 0 ? ">" : "");
}

void add_class_name(struct text *text, clr_id class)
{
    add_class(text, class, 0);
}

static void shorten_to_keyword(struct text *text, size_t start)
{
    static const char prefix[] = "System.";
    if (strncmp(text->bytes + start, prefix, strlen(prefix)) != 0)
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(keywords); i++) {
        if (keywords[i].class &&
            strcmp(text->bytes + start + strlen(prefix), keywords[i].class) == 0) {
            text_cut(text, start);
            text_add(text, keywords[i].keyword);
            return;
        }
    }
}

static void add_parameter_name(struct text *text, struct clr_object *metadata, clr_token owner,
                               uint32_t index)
{
    clr_token parameters[TYPE_ARGUMENT_LIMIT];
    uint32_t count = 0;
    void *position = NULL;
    if (metadata &&
        CLR_ON(metadata, EnumGenericParams, &position, owner, parameters, TYPE_ARGUMENT_LIMIT,
               &count) &&
        index < count &&
        CLR_ON(metadata, GetGenericParamProps, parameters[index], NULL, NULL, NULL, NULL,
               text->wide, WIDE_NAME_SIZE, &count))
        text_add_wide_buffer(text);
    else
        text_add(text, "T");
    if (position)
        (void)CLR_ON(metadata, CloseEnum, position);
}

static void add_signature_class_at(struct text *text, clr_id class, unsigned depth);

/* Code that all reference types share is compiled for System.__Canon. */
static void add_argument(struct text *text, struct clr_object *metadata, clr_token owner,
                         const struct type_arguments *arguments, uint32_t index, unsigned depth)
{
    size_t start = text->length;
    if (index >= arguments->count) {
        add_parameter_name(text, metadata, owner, index);
        return;
    }
    add_signature_class_at(text, arguments->classes[index], depth + 1);
    if (strcmp(text->bytes + start, "System.__Canon") == 0) {
        text_cut(text, start);
        add_parameter_name(text, metadata, owner, index);
        text_add(text, "_REF");
    }
}

static void add_arguments(struct text *text, struct clr_object *metadata, clr_token owner,
                          const struct type_arguments *arguments, unsigned depth)
{
    for (uint32_t i = 0; i < arguments->count; i++) {
        text_add(text, i == 0 ? "<" : ", ");
        add_argument(text, metadata, owner, arguments, i, depth);
    }
    text_add(text, arguments->count > 0 ? ">" : "");
}

static void add_signature_class_at(struct text *text, clr_id class, unsigned depth)
{
    struct type type;
    type_describe(depth < TYPE_DEPTH_LIMIT && !text->is_full ? class : NULL, &type);
    if (type.rank || type.is_pointer) {
        add_array_or_pointer(text, &type, add_signature_class_at, depth);
        return;
    }
    size_t start = text->length;
    struct clr_object *metadata = metadata_open(type.module);
    add_type_name(text, metadata, type.token, "/");
    shorten_to_keyword(text, start);
    add_arguments(text, metadata, type.token, &type.arguments, depth);
    metadata_close(metadata);
}

/* NOLINTEND(misc-no-recursion) */

void add_signature_class(struct text *text, clr_id class)
{
    add_signature_class_at(text, class, 0);
}

void add_type_arguments(struct text *text, struct clr_object *metadata, clr_token owner,
                        const struct type_arguments *arguments)
{
    add_arguments(text, metadata, owner, arguments, 0);
}

void add_type_argument(struct text *text, struct clr_object *metadata, clr_token owner,
                       const struct type_arguments *arguments, uint32_t index)
{
    add_argument(text, metadata, owner, arguments, index, 0);
}
