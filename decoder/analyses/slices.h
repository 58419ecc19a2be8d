/* A trace's slices, and their folding and grouping, which follow those of the tallies. */
#ifndef DECODER_ANALYSES_SLICES_H
#define DECODER_ANALYSES_SLICES_H

#include "decoder/analyses/filter.h"
#include "decoder/analyses/grouping.h"
#include "decoder/analyses/topics.h"

struct slice {
    const struct thread *thread;
    const struct symbol *name;
    const struct stack *stack; /* null if NAME is a class, and not its innermost method */
    guint64 start_ns;
    guint64 end_ns;
    guint64 start_event; /* as in struct interval */
    guint64 end_event;
    guint depth; /* among the slices of its topic that enclose it */
    enum topic_id topic;
};

/* Applies the filter on threads, folds frames, and groups them unless GROUPS is null. Leaves SLICES
 * sorted by thread, and then in the order in which they open. */
void arrange_slices(GArray *slices, const struct filter *filter, struct catalog *catalog,
                    struct code_groups *groups);

#endif
