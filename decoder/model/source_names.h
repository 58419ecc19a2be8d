/* Names the methods and classes that C# compilers generate after the code that they come from:
 * `App/<Fetch>c__async0:MoveNext ()` becomes `App:Fetch [async]`. */
#ifndef DECODER_MODEL_SOURCE_NAMES_H
#define DECODER_MODEL_SOURCE_NAMES_H

#include <glib.h>

/* Roslyn gives the state machines of async methods and of iterators the same names, so only their
 * callers tell them apart. A later value outweighs an earlier one. */
enum state_machine {
    MACHINE_UNKNOWN,
    MACHINE_ITERATOR,
    MACHINE_ASYNC,
};

/* Returns null unless some part of NAME is generated. With IS_NUMBERED, the result has the
 * compiler's numbers, which tell overloads apart. The caller frees it. */
char *source_name_of(const char *name, enum state_machine machine, gboolean is_numbered);

/* What a call from CALLER shows about METHOD. Both are the runtime's names of managed methods. */
enum state_machine state_machine_called_by(const char *method, const char *caller);

/* Spells the field behind a property, a captured variable or `this` as the source does. FIELDS may
 * name several. The caller frees the result. */
char *source_name_of_fields(const char *fields);

#endif
