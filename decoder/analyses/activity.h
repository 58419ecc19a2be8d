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

void activity_enter(struct activity *activity, const struct symbol *method, guint64 time_ns);
void activity_leave(struct activity *activity, guint64 time_ns);

/* Takes the rarer events. Returns FALSE for one of another kind. */
gboolean activity_take(struct activity *activity, const struct event *event);

/* For still_calling and still_waiting, which come from another thread. */
void activity_restate(struct activity *activity, const struct event *event);

/* What is still open counts up to TIME_NS. */
void activity_end(struct activity *activity, guint64 time_ns);

#endif
