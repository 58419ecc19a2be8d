/* The routes of two runs, matched by name. All figures are for one request, so that the runs need
 * not have had the same number of them. */
#ifndef DECODER_ANALYSES_ROUTE_COMPARISON_H
#define DECODER_ANALYSES_ROUTE_COMPARISON_H

#include "decoder/analyses/comparison.h"
#include "decoder/analyses/route_spread.h"

struct figure_change {
    const char *heading;
    const char *json_key;
    enum measure measure;
    struct change change;
};

enum {
    ROUTE_FIGURE_LIMIT = 2 + FIGURE_COUNT /* the two percentiles, and the means */
};

struct route_change {
    const char *name;
    guint64 counts[2]; /* before and after; a route with none on one side has no figures */
    guint figure_count;
    struct figure_change figures[ROUTE_FIGURE_LIMIT]; /* the median is the first */
    gboolean has_changed;                             /* in any figure, beyond noise */
    double weight; /* how much time its requests gained or lost together */
};

struct route_side {
    const struct requests *requests;
    const struct route_spreads *spreads;
};

/* Returns an array of struct route_change. Those that changed come first, the weightiest leading.
 */
GArray *compare_routes(struct route_side before, struct route_side after);

#endif
