/* Heap shots as the page reads them. */
#ifndef DECODER_PAGE_HEAP_DATA_H
#define DECODER_PAGE_HEAP_DATA_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

/* Adds `shots`, `allocators` and `origins_advice`; see data.js. The first and last shots must have
 * graphs. */
void add_heap_data(JsonObject *root, const struct profile *profile);

#endif
