/* The report's threads, summed by name. */
#ifndef DECODER_OUTPUTS_JSON_THREAD_POOLS_H
#define DECODER_OUTPUTS_JSON_THREAD_POOLS_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

void json_add_thread_pools(JsonObject *root, const struct profile *profile, guint limit);

#endif
