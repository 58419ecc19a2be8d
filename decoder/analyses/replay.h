/* Follows each thread through the events that begin and end something: calls, spans, lock waits and
 * finalizers. Each interval, once it is closed, is summed up and given to the listener. */
#ifndef DECODER_ANALYSES_REPLAY_H
#define DECODER_ANALYSES_REPLAY_H

#include "decoder/analyses/filter.h"
#include "decoder/analyses/interval.h"
#include "decoder/model/dispatcher.h"

/* Where a thread was when its log ended. */
struct unfinished {
    const struct thread *thread;
    const struct stack *calls; /* null if none was open */
    const struct symbol *lock; /* null unless it waited for one */
    const struct stack *lock_stack;
    const struct symbol *route; /* of that wait; may be null */
    guint64 waited_ns;
};

/* Subscribes to its EVENTS. TALLIES are by topic. */
struct replay *replay_new(struct dispatcher *events, struct catalog *catalog,
                          const struct filter *filter, struct tally *const *tallies);
void replay_free(struct replay *replay);

/* There is at most one listener. Set it before any event. */
void replay_set_listener(struct replay *replay, struct interval_sink listener);

/* Closes what is still open at the end of a log, and appends it to UNFINISHED. */
void replay_end_recording(struct replay *replay, const struct recording *recording,
                          GArray *unfinished);

#endif
