/* What the slowest 1% of a route's requests did more of than the middle half. */
#ifndef DECODER_ANALYSES_SLOW_REQUESTS_H
#define DECODER_ANALYSES_SLOW_REQUESTS_H

#include "decoder/analyses/requests.h"
#include "decoder/analyses/route_details.h"

struct slow_excess {
    const struct route_activity *slow;
    struct step_sums typical;
    double more_ns;
};

struct slow_requests {
    struct request_group slow;
    struct request_group typical;
    GArray *excesses;      /* struct slow_excess, the largest first. Small ones are left out. */
    gboolean lacks_awaits; /* a group spent time in awaits that were not recorded */
};

/* Returns FALSE if the route has too few requests. Otherwise the caller clears COMPARISON. */
gboolean compare_slow_requests(struct slow_requests *comparison, const struct route_summary *route,
                               struct catalog *catalog);
void slow_requests_clear(struct slow_requests *comparison);

#endif
