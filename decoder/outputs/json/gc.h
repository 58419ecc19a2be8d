/* The keys of `report --json` for the collector and the runtime's counters. Lists have up to LIMIT
 * rows. */
#ifndef DECODER_OUTPUTS_JSON_GC_H
#define DECODER_OUTPUTS_JSON_GC_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

void json_add_collections(JsonObject *root, const struct profile *profile, guint limit);
void json_add_handles(JsonObject *root, const struct profile *profile, guint limit);
void json_add_counters(JsonObject *root, const struct profile *profile, guint limit);

#endif
