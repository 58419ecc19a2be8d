/* Chooses the few requests of a route that are kept whole: the slowest, and some typical ones. */
#ifndef DECODER_ANALYSES_KEPT_REQUESTS_H
#define DECODER_ANALYSES_KEPT_REQUESTS_H

#include "decoder/analyses/requests.h"

GPtrArray *request_list_new(void);

/* Call this for each request, after it was counted. Until settle_typical_requests(), the route's
 * typical ones are a random choice. */
void keep_if_telling(struct requests *requests, struct route_summary *route,
                     const struct request *request);
void settle_typical_requests(struct route_summary *route);

#endif
