#ifndef DECODER_OUTPUTS_JSON_LOCKS_H
#define DECODER_OUTPUTS_JSON_LOCKS_H

#include "decoder/outputs/json/parts.h"

/* Adds `each_lock`. */
void json_add_each_lock(JsonObject *root, const struct profile *profile, guint limit);

#endif
