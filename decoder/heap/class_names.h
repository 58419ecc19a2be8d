/* Matches the class names that users type, and shortens those that they read. */
#ifndef DECODER_HEAP_CLASS_NAMES_H
#define DECODER_HEAP_CLASS_NAMES_H

#include "decoder/heap/shots.h"

/* Returns NAME without namespaces, as in `List<String>`. The caller frees the result. */
char *short_class_name(const char *name);

/* Returns an array of the symbols that TYPED matches. Full names are tried first, then names
 * without namespaces or type arguments. Letter case is ignored if nothing matches otherwise. Spaces
 * are always ignored, and * and ? are wildcards. */
GPtrArray *classes_named(const struct heap_shot *shot, const char *typed);

/* Returns an array of up to LIMIT symbols whose names are most like TYPED, to suggest after a
 * typing mistake. */
GPtrArray *nearest_classes(const struct heap_shot *shot, const char *typed, guint limit);

#endif
