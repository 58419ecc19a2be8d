/* One kind of profile in two runs, matched by name. */
#ifndef DECODER_ANALYSES_COMPARISON_H
#define DECODER_ANALYSES_COMPARISON_H

#include "decoder/analyses/topics.h"

struct change {
    guint64 before;
    guint64 after;
    guint64 noise; /* three standard errors of the difference that sampling alone causes; 0 for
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

struct changed_row {
    const struct symbol *symbol; /* of either catalog */
    struct change self;
    struct change total; /* with callees; for a class, the same as self */
};

struct comparison {
    const struct kind *kind;
    struct change whole;
    GArray *methods; /* both by their own change: growth first, and noise last */
    GArray *classes; /* empty for a kind without classes */
};

/* Whether having none of the kind's data means that it was not recorded, rather than that nothing
 * happened. */
gboolean kind_is_never_empty(const struct kind *kind);

struct comparison compare_profiles(const struct profile *before, const struct profile *after,
                                   const struct kind *kind);
void comparison_clear(struct comparison *comparison);

/* NAME is null for the whole. */
struct regression {
    gboolean found;
    const struct symbol *name;
    struct change change;
};

/* The whole, or else a method or class with 5% of it, that grew by more than PERCENT and beyond
 * noise. Half of a part's growth must show in the whole, so that work that has only moved is no
 * regression. */
struct regression find_regression(const struct comparison *comparison, double percent);

#endif
