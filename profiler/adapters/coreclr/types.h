/* What the runtime and its metadata tell of a class. All of it works in any callback. */
#ifndef PROFILER_ADAPTERS_CORECLR_TYPES_H
#define PROFILER_ADAPTERS_CORECLR_TYPES_H

#include "profiler/adapters/coreclr/pointer_types.h"
#include "profiler/adapters/coreclr/text.h"

enum {
    TYPE_ARGUMENT_LIMIT = 20, /* any more are left out of names */
    TYPE_DEPTH_LIMIT = 24     /* types that nest deeper are left out of names */
};

struct type_arguments {
    uint32_t count;
    clr_id classes[TYPE_ARGUMENT_LIMIT];
};

struct type {
    uint32_t rank;   /* 0 unless it is an array */
    bool has_bounds; /* it is an array that stores a length and a lower bound for each dimension */
    bool is_pointer;
    struct pointer_type pointer;
    clr_id element; /* of an array, or what a pointer to data points to */
    clr_id module;  /* null for an array or a pointer */
    clr_token token;
    clr_id parent;
    struct type_arguments arguments;
};

void type_describe(clr_id class, struct type *type);
bool type_is_value(clr_id class);

/* Whether its assembly can be unloaded. Also true if the runtime will not say. */
bool type_is_collectible(const struct type *type);

/* metadata_open() returns null on failure, which metadata_close() accepts. */
struct clr_object *metadata_open(clr_id module);
void metadata_close(struct clr_object *metadata);

/* Adds the name of a defined or referenced type, with NESTING before each inner one. */
void add_type_name(struct text *text, struct clr_object *metadata, clr_token type,
                   const char *nesting);

/* Takes the `1 of generic types out of TEXT, from FROM on. */
void remove_arities(struct text *text, size_t from);

/* Returns null if OBJECT is null, or the runtime does not tell. */
static inline clr_id class_of_object(clr_id object)
{
    clr_id class;
    return object && CLR(GetClassFromObject, object, &class) ? class : NULL;
}

#endif
