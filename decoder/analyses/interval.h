/* What the replay of calls, spans, waits and finalizers gives to the analyses. */
#ifndef DECODER_ANALYSES_INTERVAL_H
#define DECODER_ANALYSES_INTERVAL_H

#include "decoder/analyses/topics.h"

/* A stretch of time in which one call or span was a thread's innermost, or in which the thread
 * waited for one thing or ran one finalizer. So a call with two callees makes three intervals of
 * its own, and their lengths add up to its self time. An interval may have no length. */
struct interval {
    enum topic_id topic;
    gboolean is_first; /* the call, span or wait begins with this interval, and is counted here */
    const struct thread *thread;
    const struct stack *stack;
    const struct symbol *class; /* null for calls and spans */
    struct operation operation; /* that a wait belongs to, with its route; else all 0 */
    struct lock *lock; /* null unless it is a wait for a lock that the log tells from others */
    guint64 start_ns;
    guint64 end_ns;
    /* The numbers of the events at its ends, in their log. They order what the clock cannot. */
    guint64 start_event;
    guint64 end_event;
};

struct interval_sink {
    void (*take)(const struct interval *interval, gpointer data);
    gpointer data;
};

#endif
