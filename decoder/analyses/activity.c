#include "decoder/analyses/activity.h"

static inline gboolean is_in_call(const struct activity *activity)
{
    return activity->stack != activity->catalog->root && activity->stack != activity->catalog->cut;
}

/* Time goes to the innermost open call alone; totals are derived from the stacks later. */
static inline void move_to(struct activity *activity, const struct stack *stack, guint64 time_ns)
{
    if (time_ns > activity->stack_since_ns && is_in_call(activity))
        tally_at(activity->calls, activity->thread, activity->stack, NULL)->of[MEASURE_NS] +=
            filter_overlap(activity->filter, activity->stack_since_ns, time_ns);
    activity->stack = stack;
    activity->stack_since_ns = time_ns;
}

static inline void open_call(struct activity *activity, const struct symbol *method,
                             guint64 time_ns)
{
    move_to(activity, catalog_stack(activity->catalog, activity->stack, method), time_ns);
}

static void end_wait(struct activity *activity, guint64 time_ns)
{
    if (activity->wait)
        activity->wait->of[MEASURE_NS] +=
            filter_overlap(activity->filter, activity->wait_since_ns, time_ns);
    activity->wait = NULL;
}

static void begin_wait(struct activity *activity, const struct event *event)
{
    activity->wait = tally_at(activity->locks, activity->thread, event->as.lock_wait.stack,
                              event->as.lock_wait.class);
    activity->wait->of[MEASURE_COUNT] += (guint)filter_wants_time(activity->filter, event->time_ns);
    activity->wait_since_ns = event->time_ns;
}

gboolean activity_take(struct activity *activity, const struct event *event)
{
    const struct catalog *catalog = activity->catalog;
    switch (event->code) {
    case EVENT_enter:
        open_call(activity, event->as.enter.method, event->time_ns);
        tally_at(activity->calls, activity->thread, activity->stack, NULL)->of[MEASURE_COUNT] +=
            (guint)filter_wants_time(activity->filter, event->time_ns);
        return TRUE;
    case EVENT_leave:
        if (is_in_call(activity))
            move_to(activity, activity->stack->parent, event->time_ns);
        return TRUE;
    case EVENT_calls_reset:
        move_to(activity, catalog->root, event->time_ns);
        return TRUE;
    case EVENT_call_open:
        open_call(activity, event->as.call_open.method, event->time_ns);
        return TRUE;
    case EVENT_lock_wait:
        begin_wait(activity, event);
        return TRUE;
    case EVENT_lock_end:
        end_wait(activity, event->time_ns);
        return TRUE;
    case EVENT_thread_end:
        activity_end(activity, event->time_ns);
        return TRUE;
    case EVENT_GAP: /* what was open meanwhile is not known, so it gets no time */
        activity->stack = catalog->cut;
        activity->stack_since_ns = event->time_ns;
        activity->wait = NULL;
        return TRUE;
    default:
        return FALSE;
    }
}

void activity_end(struct activity *activity, guint64 time_ns)
{
    move_to(activity, activity->catalog->root, time_ns);
    end_wait(activity, time_ns);
}
