#include "decoder/analyses/activity.h"

struct cell *activity_find_cell(struct tally *tally, const struct interval *interval)
{
    struct cell *cell = tally_cell(tally, interval->thread, interval->stack, interval->class,
                                   interval->operation.route);
    if (interval->topic == TOPIC_CALLS)
        ((struct stack *)interval->stack)->recent_cell = cell;
    return cell;
}
