/* The rows of a report, heaviest first. */
#ifndef DECODER_ANALYSES_RANKING_H
#define DECODER_ANALYSES_RANKING_H

#include "decoder/analyses/topics.h"

struct row {
    const struct symbol *symbol;
    struct amounts self;
    struct amounts total; /* for a method: with its callees, recursion counted once */
    guint64 weight;       /* what it is ranked by */
    guint64 total_weight; /* the same measure of `total` */
    GPtrArray *cells;     /* those that make up `self` */
};

static inline guint64 row_amount(const struct row *row, const struct metric *metric)
{
    return (metric->with_callees ? row->total : row->self).of[metric->measure];
}

/* Both return an array of struct row that frees its rows. */
GPtrArray *rank_classes(const struct tally *tally, const struct catalog *catalog, enum measure by);
GPtrArray *rank_methods(const struct tally *tally, const struct catalog *catalog, enum measure by);

/* Calls rank_classes() or rank_methods(). */
GPtrArray *rank_rows(const struct tally *tally, const struct catalog *catalog, gboolean by_class,
                     enum measure by);

void sort_by_total(GPtrArray *rows);

/* The stacks of a row that agree in their innermost DEPTH frames, lines included. */
struct stack_group {
    const struct stack *stack; /* any one of them */
    guint depth;
    gboolean keeps_plumbing;     /* among the callers, as Mono's own report does */
    gboolean adds_program;       /* where none of the frames is the program frame */
    const struct stack *program; /* a frame beyond those, in which they agree too; may be null */
    struct amounts amounts;
    guint64 weight;
};

/* The group's next frame after STACK's innermost. Unless its depth is G_MAXUINT, that passes over
 * libraries' native code, stubs and plumbing, so that a few frames reach the program's own methods.
 */
const struct stack *group_caller(const struct stack_group *group, const struct stack *stack);

/* The total of the methods with that name, as rank_methods() would give it. */
struct amounts total_beneath(const struct tally *tally, const char *name);

/* Returns an array of struct stack_group that frees its groups. Each takes its depth and flags from
 * SHAPE. */
GPtrArray *rank_stacks(const struct row *row, struct stack_group shape, enum measure by);

#endif
