/* Follows each thread through the events that begin and end something: calls, spans, waits and
 * finalizers. Each interval, once it is closed, is summed up and given to the listener. */
#ifndef DECODER_ANALYSES_REPLAY_H
#define DECODER_ANALYSES_REPLAY_H

#include "decoder/analyses/locks.h"

/* Where a thread was when its log ended. */
struct unfinished {
    const struct thread *thread;
    const struct stack *calls; /* null if none was open */
    const struct symbol *lock; /* null unless it waited for one */
    const struct stack *lock_stack;
    const struct symbol *route;    /* of that wait; may be null */
    const struct lock *which_lock; /* null unless the log tells it from others */
    const struct symbol
        *wait; /* the kind of a blocking wait, if it was in one and wanted no lock */
    const struct stack *wait_stack;
    guint64 waited_ns;
};

/* The thread that held the lock which OPEN waited for. Returns null if that is not known. */
static inline const struct thread *unfinished_holder(const struct unfinished *open)
{
    const struct thread *holder = open->which_lock ? open->which_lock->holder : NULL;
    return holder && holder->first != open->thread->first ? holder : NULL;
}

/* Subscribes to its EVENTS. TALLIES are by topic. */
struct replay *replay_new(struct dispatcher *events, struct catalog *catalog,
                          const struct filter *filter, struct tally *const *tallies,
                          struct locks *locks);
void replay_free(struct replay *replay);

/* There is at most one listener. Set it before any event. */
void replay_set_listener(struct replay *replay, struct interval_sink listener);

/* This one is given just the intervals that belong to an operation. */
void replay_set_operation_listener(struct replay *replay, struct interval_sink listener);

/* Closes what is still open at the end of a log, and appends it to UNFINISHED. */
void replay_end_recording(struct replay *replay, const struct recording *recording,
                          GArray *unfinished);

#endif
