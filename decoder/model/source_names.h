/* Names the methods that C# compilers generate after the method in the source that they come from:
 * `App/<Fetch>c__async0:MoveNext ()` becomes `App:Fetch [async]`. */
#ifndef DECODER_MODEL_SOURCE_NAMES_H
#define DECODER_MODEL_SOURCE_NAMES_H

#include <glib.h>

struct source_names *source_names_new(void);
void source_names_free(struct source_names *names);

/* Returns null unless NAME is that of a generated method. The caller frees the result. */
char *source_names_resolve(struct source_names *names, const char *name);

#endif
