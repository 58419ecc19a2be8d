/* Classes as people type and read them. */
#ifndef DECODER_HEAP_CLASS_NAMES_H
#define DECODER_HEAP_CLASS_NAMES_H

#include "decoder/heap/shots.h"

/* Without namespaces: `List<String>`. The caller frees the result. */
char *short_class_name(const char *name);

/* Both return an array of symbols. */

/* Those that TYPED names best: in full, or without namespace, or also without type arguments.
 * Letter case counts only where it tells classes apart; spaces never do, * and ? are wildcards. */
GPtrArray *classes_named(const struct heap_shot *shot, const char *typed);
GPtrArray *nearest_classes(const struct heap_shot *shot, const char *typed, guint limit);

#endif
