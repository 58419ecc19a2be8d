/* One metric in two runs, with methods and classes matched by name. */
#ifndef DECODER_ANALYSES_COMPARISON_H
#define DECODER_ANALYSES_COMPARISON_H

#include "decoder/analyses/profile.h"

enum {
    STANDARD_ERRORS = 3
};

struct change {
    guint64 before;
    guint64 after;
    guint64 noise; /* three standard errors of the difference that chance alone causes; 0 for
                      exact figures */
};

static inline gint64 change_amount(struct change change)
{
    return (gint64)(change.after - change.before);
}

static inline gboolean change_is_noise(struct change change)
{
    return change.noise > 0 &&
           MAX(change.before, change.after) - MIN(change.before, change.after) <= change.noise;
}

/* Whether it is too small to fail a build for, however large its percentage. */
gboolean change_is_negligible(struct change change, enum measure measure);

struct changed_row {
    const struct symbol *symbol; /* of either catalog */
    struct change self;
    struct change total; /* with callees; for a class, the same as self */
};

struct comparison {
    const struct metric *metric;
    /* 0 if the figures are totals. Otherwise they are to be read per request: both runs are scaled
     * to this many requests, which is as many as the shorter had. */
    guint64 request_count;
    struct change whole;
    /* Both hold struct changed_row, sorted by the change in `self`: growth first, and noise last.
     */
    GArray *methods;
    GArray *classes; /* empty for a topic without classes */
};

/* Whether the filter keeps only the work of requests, so that figures are compared per request. */
gboolean is_compared_per_request(const struct profile *profile);

/* If the figures are per request, both profiles must have requests. */
struct comparison compare_profiles(const struct profile *before, const struct profile *after,
                                   const struct metric *metric);
void comparison_clear(struct comparison *comparison);

struct regression {
    gboolean found;
    const struct symbol *name; /* null if it is the whole run that grew */
    struct change change;
};

/* The whole, or else a method or class with 5% of it, that grew by more than PERCENT, beyond
 * noise and not negligibly. Half of a part's growth must show in the whole, so that work that has
 * only moved is no regression. */
struct regression find_regression(const struct comparison *comparison, double percent);

#endif
