#include "decoder/analyses/activity.h"

void activity_add(struct tally *tally, const struct filter *filter, const struct interval *interval)
{
    gboolean is_counted = interval->is_first && filter_wants_time(filter, interval->start_ns);
    struct cell *cell = tally_cell(tally, interval->thread, interval->stack, interval->class);
    cell->amounts.of[MEASURE_COUNT] += (guint)is_counted;
    cell->amounts.of[MEASURE_NS] += filter_overlap(filter, interval->start_ns, interval->end_ns);

    if (tally->buckets) {
        struct cell one = {cell->thread, cell->stack, cell->class, {.of[MEASURE_COUNT] = 1}};
        if (is_counted)
            buckets_add(tally->buckets, one, interval->start_ns);
        buckets_add_span(tally->buckets, one, MAX(interval->start_ns, filter->from_ns),
                         MIN(interval->end_ns, filter->to_ns));
    } else if (interval->topic == TOPIC_CALLS && !filter_limits_time(filter)) {
        ((struct stack *)interval->stack)->recent_cell = cell;
    }
}
