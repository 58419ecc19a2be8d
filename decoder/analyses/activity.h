/* Sums intervals up into the counts and self times of their topics. Totals with callees are derived
 * from the stacks later. */
#ifndef DECODER_ANALYSES_ACTIVITY_H
#define DECODER_ANALYSES_ACTIVITY_H

#include "decoder/analyses/filter.h"
#include "decoder/analyses/interval.h"

/* TALLY is that of the interval's topic. */
void activity_add(struct tally *tally, const struct filter *filter,
                  const struct interval *interval);

/* The shortcut for calls, which come by the million. If nothing depends on the time, activity_add()
 * leaves a call's cell in its stack, and this adds to that cell. Returns FALSE, with nothing done,
 * if the stack has no cell for this thread. */
static inline gboolean activity_add_call_quickly(const struct interval *call)
{
    struct cell *cell = call->stack->recent_cell;
    if (G_UNLIKELY(!cell || cell->thread != call->thread || call->end_ns < call->start_ns))
        return FALSE;
    cell->amounts.of[MEASURE_COUNT] += (guint)call->is_first;
    cell->amounts.of[MEASURE_NS] += call->end_ns - call->start_ns;
    return TRUE;
}

#endif
