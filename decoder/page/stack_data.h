/* A profile's stacks and weights as the page reads them, within a bounded size. */
#ifndef DECODER_PAGE_STACK_DATA_H
#define DECODER_PAGE_STACK_DATA_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

/* Adds `symbols`, `stacks`, `tables`, `recorded`, `bucket_ns` and `merged_share`; see data.js. It
 * may widen the profile's buckets. Returns the number of each symbol, in a table that the caller
 * frees. */
GHashTable *add_stack_data(JsonObject *root, struct profile *profile, guint64 span_ns);

#endif
