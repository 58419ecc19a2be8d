/* The runtime's thread pool, in JSON. */
#ifndef DECODER_OUTPUTS_JSON_POOL_LOAD_H
#define DECODER_OUTPUTS_JSON_POOL_LOAD_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

/* Adds `pool`, with an object for each process. LIMIT is that of its stretches of starvation. */
void json_add_pool_load(JsonObject *root, const struct profile *profile, guint limit);

/* Fills one such object. AXIS_NS is added to every moment. */
void json_describe_pool(JsonObject *object, const struct process_pool *pool, guint64 axis_ns,
                        guint limit);

#endif
