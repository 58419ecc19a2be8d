/* A listing as JSON. */
#ifndef DECODER_OUTPUTS_JSON_LISTING_H
#define DECODER_OUTPUTS_JSON_LISTING_H

#include "decoder/outputs/json/json.h"
#include "decoder/outputs/listing.h"

/* Appends an object for each of up to LIMIT rows. */
void json_append_listing(JsonArray *list, const struct listing *listing, guint limit);

#endif
