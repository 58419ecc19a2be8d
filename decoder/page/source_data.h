/* The source text that a page gets on request: that of its methods, and no more of their files. */
#ifndef DECODER_PAGE_SOURCE_DATA_H
#define DECODER_PAGE_SOURCE_DATA_H

#include "decoder/outputs/export/export.h"
#include "decoder/outputs/json/json.h"

/* Adds `excerpts`; see data.js. SYMBOL_NUMBERS and PLACES are the results of add_stack_data() and
 * add_line_data(). */
void add_source_data(JsonObject *root, const struct profile *profile, const struct export *export,
                     GHashTable *symbol_numbers, const GPtrArray *places);

#endif
