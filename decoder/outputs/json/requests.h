/* The requests in the report's JSON. */
#ifndef DECODER_OUTPUTS_JSON_REQUESTS_H
#define DECODER_OUTPUTS_JSON_REQUESTS_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

/* Adds `requests`, which has a row for each route, and `selected_requests`. They name the hosts
 * that were called, and so are not for outputs that are made to be shared. */
void json_add_requests(JsonObject *root, const struct profile *profile, guint limit);

/* Sets `count`, `errors` and the durations. */
void json_set_route_figures(JsonObject *object, const struct route_summary *route);

/* Adds `awaits_estimated` and `idle_await_ns`. */
void json_add_await_remarks(JsonObject *root, const struct profile *profile, guint limit);

#endif
