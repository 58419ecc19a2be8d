/* Sums intervals up into the counts and self times of their topics. Totals with callees are derived
 * from the stacks later. */
#ifndef DECODER_ANALYSES_ACTIVITY_H
#define DECODER_ANALYSES_ACTIVITY_H

#include "decoder/analyses/filter.h"
#include "decoder/analyses/interval.h"
#include "decoder/analyses/noise.h"

/* Returns the cell of INTERVAL in TALLY. That of a call is also left in its stack, as a cache. */
struct cell *activity_find_cell(struct tally *tally, const struct interval *interval);

/* Whether activity_add_call_quickly() may be used, which ignores the time of a call. */
static inline gboolean activity_allows_shortcut(const struct tally *calls,
                                                const struct filter *filter)
{
    return !calls->buckets && !filter_limits_time(filter);
}

/* Returns the cell that is cached in the call's stack, if that is for the same thread. */
static inline struct cell *activity_cached_cell(const struct interval *call)
{
    struct cell *cell = call->stack->recent_cell;
    return cell && cell->thread == call->thread ? cell : NULL;
}

/* TALLY is that of the interval's topic. */
G_ALWAYS_INLINE static inline void activity_add(struct tally *tally, const struct filter *filter,
                                                const struct interval *interval)
{
    guint64 count = interval->is_first && filter_wants_time(filter, interval->start_ns) ? 1 : 0;
    guint64 ns = filter_overlap(filter, interval->start_ns, interval->end_ns);
    if (count == 0 && ns == 0)
        return;
    struct cell *cell = interval->topic == TOPIC_CALLS ? activity_cached_cell(interval) : NULL;
    if (!cell)
        cell = activity_find_cell(tally, interval);
    cell->amounts.of[MEASURE_COUNT] += count;
    cell->amounts.of[MEASURE_NS] += ns;
    if (is_topic_of_waits(interval->topic))
        cell->amounts.variance[MEASURE_NS] += variance_of_wait(ns);
    if (tally->buckets && count > 0)
        buckets_at(tally->buckets, cell, interval->start_ns)->of[MEASURE_COUNT] += count;
    if (tally->buckets && ns > 0)
        buckets_add_span(tally->buckets, cell, MAX(interval->start_ns, filter->from_ns), ns);
}

/* The shortcut for calls, which come by the million. Returns FALSE, with nothing done, if the
 * call's cell is not cached. */
static inline gboolean activity_add_call_quickly(const struct interval *call)
{
    struct cell *cell = activity_cached_cell(call);
    if (G_UNLIKELY(!cell || call->end_ns < call->start_ns))
        return FALSE;
    cell->amounts.of[MEASURE_COUNT] += (guint)call->is_first;
    cell->amounts.of[MEASURE_NS] += call->end_ns - call->start_ns;
    return TRUE;
}

#endif
