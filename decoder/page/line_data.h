/* The page's weights by line of source. */
#ifndef DECODER_PAGE_LINE_DATA_H
#define DECODER_PAGE_LINE_DATA_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

/* Adds `places` and `line_tables`; see data.js. SYMBOL_NUMBERS has the page's symbols. Returns the
 * places, each as a stack of one frame. The caller frees the array. */
GPtrArray *add_line_data(JsonObject *root, struct profile *profile, GHashTable *symbol_numbers);

#endif
