/* Classes and methods, spelled as Mono spells them. */
#ifndef PROFILER_ADAPTERS_CORECLR_NAMES_H
#define PROFILER_ADAPTERS_CORECLR_NAMES_H

#include "profiler/adapters/coreclr/types.h"

/* Adds a name such as Ns.Outer.Inner<System.Int32>[]. */
void add_class_name(struct text *text, clr_id class);

/* Adds a name such as Ns.Outer/Inner`1<int>[], as types are written within the names of methods. */
void add_signature_class(struct text *text, clr_id class);

/* Adds a list such as <int, T_REF> for the ARGUMENTS of the type or method OWNER; nothing if there
 * are none. */
void add_type_arguments(struct text *text, struct clr_object *metadata, clr_token owner,
                        const struct type_arguments *arguments);

/* Adds the type argument at INDEX, without brackets. */
void add_type_argument(struct text *text, struct clr_object *metadata, clr_token owner,
                       const struct type_arguments *arguments, uint32_t index);

/* The keyword for an element type of ECMA-335, or null. */
const char *type_keyword(unsigned element_type);

/* Adds the brackets of an array, such as [,] for a RANK of 2. */
void add_rank(struct text *text, uint32_t rank);

#endif
