/* Sums requests up by route, and keeps a few of each route whole. Memory does not grow with the
 * number of requests. Only what the filter wants is taken in. */
#ifndef DECODER_ANALYSES_REQUESTS_H
#define DECODER_ANALYSES_REQUESTS_H

#include "decoder/analyses/operation_filter.h"
#include "decoder/analyses/route_summary.h"

enum {
    SELECTED_REQUEST_LIMIT = 100,
};

/* Is given each request once its steps are known, which is somewhat after its end and in no order.
 * The request is valid during the call. Roles are not assigned yet. */
struct request_sink {
    void (*take)(const struct request *request, gpointer data);
    gpointer data;
};

struct requests {
    GPtrArray
        *routes; /* struct route_summary; after requests_finish(), those with the most time first */
    GPtrArray *selected; /* struct request: the first of those that --request names, by start */
    guint64 count;
    guint64 total_ns;
    guint64 omitted_steps;        /* those that there was no room for */
    gboolean has_too_many_routes; /* the later ones are summed as ROUTE_BEYOND_LIMIT */
    struct request_sink listener; /* a command may set it, before any event */

    struct catalog *catalog;
    struct operation_filter *wanted;
    struct waterfalls *waterfalls;
    GHashTable *routes_by_name;
    gint64 room;      /* see route_details_add() */
    guint kept_steps; /* see kept_requests.c */
};

void requests_init(struct requests *requests, struct dispatcher *events, struct catalog *catalog,
                   struct operation_filter *wanted);
void requests_clear(struct requests *requests);

/* Call this once all logs are read and the roles are assigned. */
void requests_finish(struct requests *requests);

/* Whether the routes' details have sums without their stacks, or lack some. */
static inline gboolean requests_lack_stacks(const struct requests *requests)
{
    return requests->room < 0;
}

/* Returns null if no request of that route has ended. */
const struct route_summary *requests_route(const struct requests *requests,
                                           const struct symbol *name);

/* The route's spans by name and peer, as struct route_activity of route_details.h. The caller frees
 * the array. */
GPtrArray *route_spans(const struct route_summary *route, struct catalog *catalog);

#endif
