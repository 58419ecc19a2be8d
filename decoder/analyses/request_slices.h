/* The requests of a trace, each with its spans. Memory is bounded: where there are too many slices,
 * only the longest requests stay. */
#ifndef DECODER_ANALYSES_REQUEST_SLICES_H
#define DECODER_ANALYSES_REQUEST_SLICES_H

#include "decoder/analyses/requests.h"

struct request_slices {
    GPtrArray *requests; /* struct request, whose only steps are spans */
    guint64 shortest_ns; /* any shorter request was dropped */
    guint64 dropped_requests;
    guint64 dropped_spans; /* of the requests that were kept */

    gboolean is_bounded;
    guint64 slice_count;
};

/* Becomes the listener of REQUESTS. With a GRANULARITY_NS other than FIELD_ABSENT, it drops just
 * the requests and spans that are shorter than that. */
void request_slices_init(struct request_slices *slices, struct requests *requests,
                         guint64 granularity_ns);
void request_slices_clear(struct request_slices *slices);

/* Leaves the requests in the order of their starts. */
void request_slices_finish(struct request_slices *slices);

#endif
