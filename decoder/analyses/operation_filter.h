/* The filters on route and trace id. They are applied to events, as no tally knows a trace id. */
#ifndef DECODER_ANALYSES_OPERATION_FILTER_H
#define DECODER_ANALYSES_OPERATION_FILTER_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

struct operation_filter {
    const struct filter *filter;
    GHashTable *verdicts; /* by route */
    GPtrArray *routes;    /* of all the requests that have ended, if the filter has either part */
    gboolean has_matched_route; /* one of those passes --route, if that was given */
};

/* Analyses that subscribe after this get no samples, and no events that are EVENT_IS_OF_OPERATION,
 * unless the filter wants their operation. */
void operation_filter_init(struct operation_filter *wanted, struct dispatcher *events,
                           const struct filter *filter);
void operation_filter_clear(struct operation_filter *wanted);

gboolean operation_filter_wants(struct operation_filter *wanted, struct operation operation);

#endif
