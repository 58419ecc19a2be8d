/* Each contended lock by itself: the waits for it, and samples of its holders. */
#ifndef DECODER_ANALYSES_LOCKS_H
#define DECODER_ANALYSES_LOCKS_H

#include "decoder/analyses/filter.h"
#include "decoder/analyses/interval.h"
#include "decoder/model/dispatcher.h"

enum {
    LOCK_LIMIT = 20000
};

/* The last frame of a holder that waits for another lock. */
#define WAITING_FOR_LOCK "[another lock]"

struct lock {
    /* A copy of its class's symbol, which stands for the lock in cells. So filters take it for that
     * class, while tallies keep it apart. */
    struct symbol key;
    const struct symbol *class; /* null until a wait for it has been read */
    const struct recording *recording;
    guint64 id;

    /* Within the filter's time, but before its other parts apply. */
    guint64 waited_ns;
    guint64 sampled_ns; /* the waiting that the samples of its holders stand for */

    /* The holder that was seen last. */
    guint64 holder_seen_ns;
    guint64 holder_tid;                /* 0 if there is a HOLDER, or none is known */
    const struct thread *holder;       /* is looked up at the end of the log */
    const struct stack *holders_stack; /* may be null */
};

struct locks {
    struct tally *waits;   /* the classes of both are keys of locks */
    struct tally *holders; /* the time is that which others waited meanwhile */
    gboolean has_dropped;  /* there were more than LOCK_LIMIT */

    GPtrArray *all;
    GHashTable *by_id; /* those of the log that is being read */
    struct catalog *catalog;
    const struct filter *filter;
};

void locks_init(struct locks *locks, struct dispatcher *events, struct catalog *catalog,
                const struct filter *filter);
void locks_clear(struct locks *locks);

/* Returns the lock that EVENT begins to wait for, or null if it cannot be told from others. */
struct lock *locks_begin_wait(struct locks *locks, const struct event *event, guint64 id,
                              const struct symbol *class, guint64 holder_tid);

/* For an interval that has a lock. */
void locks_add_wait(struct locks *locks, const struct interval *wait);

void locks_end_recording(struct locks *locks, const struct recording *recording);

static inline const struct lock *lock_of_cell(const struct cell *cell)
{
    return (const struct lock *)cell->class;
}

#endif
