/* The routes and their example requests, as the page reads them; see data.js. */
#ifndef DECODER_PAGE_REQUEST_DATA_H
#define DECODER_PAGE_REQUEST_DATA_H

#include "decoder/analyses/processes.h"
#include "decoder/outputs/json/json.h"

/* Adds `routes` and `route_count`. SYMBOL_NUMBERS is what add_stack_data() returns.
 * The peers of HTTP calls are private, and are left out unless WITH_PEERS. */
void add_request_data(JsonObject *run, const struct profile *profile,
                      const struct processes *processes, GHashTable *symbol_numbers,
                      gboolean with_peers);

#endif
