/* Follows one thread through events that last: calls, spans, lock waits and finalizers. */
#ifndef DECODER_ANALYSES_ACTIVITY_H
#define DECODER_ANALYSES_ACTIVITY_H

#include "decoder/analyses/filter.h"
#include "decoder/model/event.h"

/* Calls, or spans. */
struct nesting {
    struct tally *tally;
    const struct stack *open;
    guint64 since_ns;
    struct amounts *amounts; /* those of the open stack, or null until they are needed */
};

/* A lock wait, or a finalizer. */
struct interval {
    struct tally *tally;
    struct cell *open; /* where it counts, or null */
    guint64 since_ns;
};

struct activity {
    const struct thread *thread;
    struct catalog *catalog;
    const struct filter *filter;
    struct nesting calls;
    struct nesting spans;
    struct interval wait;
    struct interval finalizer;
};

void activity_enter_slowly(struct activity *activity, const struct symbol *method, guint64 time_ns);
void activity_leave_slowly(struct activity *activity, guint64 time_ns);

/* Calls come by the million. This is their usual case, in which nothing is filtered or sliced and
 * every cell is at hand; it returns that of STACK, or null with nothing changed. */
static inline struct amounts *activity_move_quickly(struct activity *activity,
                                                    const struct stack *stack, guint64 time_ns)
{
    struct nesting *calls = &activity->calls;
    struct cell *cell = stack->recent_cell;
    if (G_UNLIKELY(!cell || cell->thread != activity->thread || !calls->amounts ||
                   time_ns < calls->since_ns))
        return NULL;
    calls->amounts->of[MEASURE_NS] += time_ns - calls->since_ns;
    calls->open = stack;
    calls->since_ns = time_ns;
    return calls->amounts = &cell->amounts;
}

static inline void activity_enter(struct activity *activity, const struct symbol *method,
                                  guint64 time_ns)
{
    const struct stack *stack = stack_recent_child(activity->calls.open, method);
    struct amounts *amounts = stack ? activity_move_quickly(activity, stack, time_ns) : NULL;
    if (G_LIKELY(amounts))
        amounts->of[MEASURE_COUNT]++;
    else
        activity_enter_slowly(activity, method, time_ns);
}

static inline void activity_leave(struct activity *activity, guint64 time_ns)
{
    const struct stack *caller = activity->calls.open->parent;
    if (G_UNLIKELY(!caller || !activity_move_quickly(activity, caller, time_ns)))
        activity_leave_slowly(activity, time_ns);
}

/* Takes the rarer events. Returns FALSE for one of another kind. */
gboolean activity_take(struct activity *activity, const struct event *event);

/* For still_calling and still_waiting, which come from another thread. */
void activity_restate(struct activity *activity, const struct event *event);

/* What is still open counts up to TIME_NS. */
void activity_end(struct activity *activity, guint64 time_ns);

#endif
