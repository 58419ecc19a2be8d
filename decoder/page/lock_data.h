/* The contended locks with their holders, as the page reads them; see data.js. */
#ifndef DECODER_PAGE_LOCK_DATA_H
#define DECODER_PAGE_LOCK_DATA_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

/* Adds `locks` and `lock_count`. */
void add_lock_data(JsonObject *run, const struct profile *profile);

#endif
