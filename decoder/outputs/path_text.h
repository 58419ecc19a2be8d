/* Roots and paths in words. The caller frees the results, which are not yet escaped. */
#ifndef DECODER_OUTPUTS_PATH_TEXT_H
#define DECODER_OUTPUTS_PATH_TEXT_H

#include "decoder/heap/path.h"

extern const char *const root_kind_names[ROOT_KIND_COUNT];

/* The root and each step: "static Theme.Changed", "Action.delegates", "Delegate[]", ... */
GPtrArray *path_words(const struct path *path);

/* The same with arrows between. */
char *path_text(const struct path *path);

#endif
