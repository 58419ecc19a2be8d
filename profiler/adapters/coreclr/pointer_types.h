/* The types of pointers, which occur as the elements of arrays. The profiling interface gives such
 * a type an id but answers no question about it, so this reads the runtime's own TypeDesc. */
#ifndef PROFILER_ADAPTERS_CORECLR_POINTER_TYPES_H
#define PROFILER_ADAPTERS_CORECLR_POINTER_TYPES_H

#include "profiler/adapters/coreclr/api.h"

struct pointer_type {
    const char *prefix;  /* for a function, as in C#: "delegate*" and its calling convention */
    const char *suffix;  /* for data: "*", or "&" for a parameter that is passed by reference */
    const clr_id *types; /* the target, or a function's result and then its parameters */
    uint32_t count;      /* 0 on a version of the runtime whose layout is not known */
};

/* Returns false if CLASS is no pointer. Otherwise either the prefix or the suffix is set. */
bool pointer_type_describe(clr_id class, struct pointer_type *pointer);

#endif
