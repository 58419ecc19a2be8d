/* Chooses the few requests of a route that are kept whole: the slowest, and some typical ones. */
#ifndef DECODER_ANALYSES_KEPT_REQUESTS_H
#define DECODER_ANALYSES_KEPT_REQUESTS_H

#include "decoder/analyses/route_summary.h"

GPtrArray *request_list_new(void);

/* Call this for each request, after it was counted. Until settle_typical_requests(), the route's
 * typical ones are a random choice. KEPT_STEPS counts the steps that are kept for all routes. */
void keep_if_telling(guint *kept_steps, struct route_summary *route, const struct request *request);
void settle_typical_requests(struct route_summary *route);

#endif
