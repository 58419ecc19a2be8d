/* The signatures of methods and fields, as in ECMA-335 II.23.2. */
#ifndef PROFILER_ADAPTERS_CORECLR_SIGNATURES_H
#define PROFILER_ADAPTERS_CORECLR_SIGNATURES_H

#include "profiler/adapters/coreclr/types.h"

struct generic_owner {
    clr_token token;
    struct type_arguments arguments;
};

struct signature {
    const uint8_t *at;
    const uint8_t *end;
    struct clr_object *metadata; /* null for a dynamic method, which has no tokens */
    struct generic_owner class;
    struct generic_owner method;
};

enum field_shape {
    FIELD_IS_PLAIN,
    FIELD_IS_REFERENCE,
    FIELD_IS_STRUCTURE, /* or an enumeration */
};

/* Consumes a method's signature, and adds its parameters, as in (int,string[]). */
void add_parameters(struct text *text, struct signature *signature);

/* Consumes a method's signature up to its parameters, and adds the type of its result. */
void add_result(struct text *text, struct signature *signature);

/* Consumes the start of a type's signature. Returns the generic type that it instantiates, or 0. */
clr_token generic_type_of(struct signature *signature);

/* Consumes the signature of a field, whose class must not be generic. */
enum field_shape shape_of_field(struct signature *signature);

#endif
