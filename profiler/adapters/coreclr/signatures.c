#include "profiler/adapters/coreclr/signatures.h"

#include "profiler/adapters/coreclr/names.h"

#include <string.h>

enum element_type {
    ELEMENT_STRING = 0x0E,
    ELEMENT_POINTER = 0x0F,
    ELEMENT_BY_REFERENCE = 0x10,
    ELEMENT_VALUE = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_CLASS_PARAMETER = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_GENERIC = 0x15,
    ELEMENT_FUNCTION_POINTER = 0x1B,
    ELEMENT_OBJECT = 0x1C,
    ELEMENT_VECTOR = 0x1D,
    ELEMENT_METHOD_PARAMETER = 0x1E,
    ELEMENT_REQUIRED_MODIFIER = 0x1F,
    ELEMENT_OPTIONAL_MODIFIER = 0x20,
    ELEMENT_CLASS_ID = 0x21, /* the runtime's own, for dynamic methods */
    ELEMENT_SENTINEL = 0x41,
};

static uint32_t take_byte(struct signature *signature)
{
    return signature->at < signature->end ? *signature->at++ : 0;
}

/* A compressed number is big-endian, and its top bits tell its length: 0 for one byte, 10 for two,
 * and 110 for four. */
static uint32_t take_number(struct signature *signature)
{
    uint32_t first = take_byte(signature);
    if (first < 0x80)
        return first;
    uint32_t number = first & 0x3F;
    for (int more = first < 0xC0 ? 1 : 3; more > 0; more--)
        number = number << 8 | take_byte(signature);
    return number;
}

/* The two low bits choose the metadata table, and the others are the row. */
static clr_token take_type_token(struct signature *signature)
{
    enum {
        TYPE_REF = 0x01000000,
        TYPE_DEF = 0x02000000,
        TYPE_SPEC = 0x1B000000,
    };
    static const clr_token tables[] = {TYPE_DEF, TYPE_REF, TYPE_SPEC, 0};
    uint32_t number = take_number(signature);
    return tables[number & 3] | number >> 2;
}

static uint32_t take_element_type(struct signature *signature)
{
    for (;;) {
        uint32_t type = take_byte(signature);
        if (type == ELEMENT_REQUIRED_MODIFIER || type == ELEMENT_OPTIONAL_MODIFIER)
            take_number(signature);
        else if (type != ELEMENT_SENTINEL)
            return type;
    }
}

/* The number of items that follow, each of which takes a byte at least. */
static uint32_t take_count(struct signature *signature)
{
    uint32_t count = take_number(signature);
    return count <= (size_t)(signature->end - signature->at) ? count : 0;
}

static void add_array_shape(struct text *text, struct signature *signature)
{
    add_rank(text, take_number(signature));
    for (int list = 0; list < 2; list++) /* sizes, and lower bounds */
        for (uint32_t count = take_count(signature); count > 0; count--)
            take_number(signature);
}

static clr_id take_class_id(struct signature *signature)
{
    clr_id class = NULL;
    if ((size_t)(signature->end - signature->at) >= sizeof class) {
        memcpy(&class, signature->at, sizeof class);
        signature->at += sizeof class;
    }
    return class;
}

static void add_generic_definition(struct text *text, clr_id class)
{
    struct type type;
    type_describe(class, &type);
    struct clr_object *metadata = metadata_open(type.module);
    add_type_name(text, metadata, type.token, "/");
    metadata_close(metadata);
}

static void add_generic_parameter(struct text *text, struct signature *signature,
                                  const struct generic_owner *owner)
{
    add_type_argument(text, signature->metadata, owner->token, &owner->arguments,
                      take_number(signature));
}

/* NOLINTBEGIN(misc-no-recursion): as deep as types nest, up to TYPE_DEPTH_LIMIT */

static void add_type(struct text *text, struct signature *signature, unsigned depth);

static void add_types(struct text *text, struct signature *signature, uint32_t count,
                      const char *separator, unsigned depth)
{
    for (uint32_t i = 0; i < count; i++) {
        text_add(text, i > 0 ? separator : "");
        add_type(text, signature, depth + 1);
    }
}

/* Consumes what comes before a method's result. */
static uint32_t take_parameter_count(struct signature *signature)
{
    enum {
        IS_GENERIC = 0x10
    };
    if (take_byte(signature) & IS_GENERIC)
        take_number(signature);
    return take_count(signature);
}

static void add_parameter_list(struct text *text, struct signature *signature, unsigned depth)
{
    uint32_t count = take_parameter_count(signature);
    size_t start = text->length;
    add_type(text, signature, depth + 1); /* the result's, which is not shown */
    text_cut(text, start);
    text_add(text, "(");
    add_types(text, signature, count, ",", depth);
    text_add(text, ")");
}

static void add_type(struct text *text, struct signature *signature, unsigned depth)
{
    uint32_t type = depth < TYPE_DEPTH_LIMIT ? take_element_type(signature) : 0;
    switch (type) {
    case ELEMENT_POINTER:
    case ELEMENT_BY_REFERENCE:
    case ELEMENT_VECTOR:
        add_type(text, signature, depth + 1);
        text_add(text, type == ELEMENT_VECTOR ? "[]" : type == ELEMENT_POINTER ? "*" : "&");
        break;
    case ELEMENT_ARRAY:
        add_type(text, signature, depth + 1);
        add_array_shape(text, signature);
        break;
    case ELEMENT_VALUE:
    case ELEMENT_CLASS:
        add_type_name(text, signature->metadata, take_type_token(signature), "/");
        break;
    case ELEMENT_GENERIC:
        if (take_element_type(signature) == ELEMENT_CLASS_ID)
            add_generic_definition(text, take_class_id(signature));
        else
            add_type_name(text, signature->metadata, take_type_token(signature), "/");
        text_add(text, "<");
        add_types(text, signature, take_count(signature), ", ", depth);
        text_add(text, ">");
        break;
    case ELEMENT_CLASS_PARAMETER:
        add_generic_parameter(text, signature, &signature->class);
        break;
    case ELEMENT_METHOD_PARAMETER:
        add_generic_parameter(text, signature, &signature->method);
        break;
    case ELEMENT_FUNCTION_POINTER:
        text_add(text, "*");
        add_parameter_list(text, signature, depth);
        break;
    case ELEMENT_CLASS_ID:
        add_signature_class(text, take_class_id(signature));
        break;
    default:
        text_add(text, type_keyword(type) ? type_keyword(type) : "?");
        if (!type_keyword(type)) /* where the next one starts is not known */
            signature->at = signature->end;
    }
}

/* NOLINTEND(misc-no-recursion) */

void add_parameters(struct text *text, struct signature *signature)
{
    add_parameter_list(text, signature, 0);
}

void add_result(struct text *text, struct signature *signature)
{
    take_parameter_count(signature);
    add_type(text, signature, 0);
}

enum field_shape shape_of_field(struct signature *signature)
{
    take_byte(signature); /* it only says that this is a field */
    uint32_t type = take_element_type(signature);
    if (type == ELEMENT_GENERIC)
        type = take_byte(signature);
    if (type == ELEMENT_STRING || type == ELEMENT_CLASS || type == ELEMENT_ARRAY ||
        type == ELEMENT_OBJECT || type == ELEMENT_VECTOR)
        return FIELD_IS_REFERENCE;
    return type == ELEMENT_VALUE ? FIELD_IS_STRUCTURE : FIELD_IS_PLAIN;
}

clr_token generic_type_of(struct signature *signature)
{
    if (take_element_type(signature) != ELEMENT_GENERIC)
        return 0;
    take_byte(signature); /* whether it is a class or a structure */
    return take_type_token(signature);
}
