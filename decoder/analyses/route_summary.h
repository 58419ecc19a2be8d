/* What is known of all the requests of one route. */
#ifndef DECODER_ANALYSES_ROUTE_SUMMARY_H
#define DECODER_ANALYSES_ROUTE_SUMMARY_H

#include "decoder/analyses/await_coverage.h"
#include "decoder/analyses/latencies.h"
#include "decoder/analyses/waterfalls.h"

enum {
    SLOWEST_REQUEST_LIMIT = 10,
    TYPICAL_REQUEST_LIMIT = 3,
};

struct route_summary {
    const struct symbol *name;  /* as in "GET /books/{id}" */
    struct latencies latencies; /* with the count of requests, and the longest */
    guint64 error_count;
    guint64 total_ns;
    guint64 upgraded_ns; /* the part of that in which requests stood for open connections */
    guint64 parts_ns[PART_COUNT];
    guint64 allocated; /* in bytes; FIELD_ABSENT if no request tells */

    GPtrArray *slowest; /* struct request, the slowest first */
    GPtrArray *typical; /* others, near the median; those with awaits are preferred */

    GPtrArray *with_awaits; /* further candidates for TYPICAL, until requests_finish() */
    struct await_coverage await_coverage;
    struct route_details *details; /* see route_details.h */
};

#endif
