/* How much the requests of each route differ from each other. From that follows how far a route's
 * means and percentiles may be off by chance. */
#ifndef DECODER_ANALYSES_ROUTE_SPREAD_H
#define DECODER_ANALYSES_ROUTE_SPREAD_H

#include "decoder/analyses/requests.h"

/* What a request has an amount of. The values of enum time_part come first. */
enum request_figure {
    FIGURE_DURATION = PART_COUNT,
    FIGURE_BYTES,
    FIGURE_COUNT
};

/* Becomes the listener of REQUESTS. */
struct route_spreads *route_spreads_new(struct requests *requests);
void route_spreads_free(struct route_spreads *spreads);

struct spread {
    double mean;
    double variance; /* of one request's figure */

    /* That of the mean. It exceeds the variance over the count where slow requests come together,
     * as they do under a changing load. */
    double variance_of_mean;
};

/* ROUTE must have had a request. */
struct spread spread_of(const struct route_spreads *spreads, const struct symbol *route,
                        enum request_figure figure);

#endif
