/* Sums up the time for which async methods were suspended. A stack of the tally is an async call
 * chain, and its innermost frame is what was awaited. */
#ifndef DECODER_ANALYSES_AWAITS_H
#define DECODER_ANALYSES_AWAITS_H

#include "decoder/analyses/async_stacks.h"
#include "decoder/analyses/requests.h"

struct awaits {
    struct tally *tally;
    gboolean is_in_log;     /* even if the filter keeps none */
    guint64 recorded_count; /* this and the next are set by awaits_finish() */
    gboolean is_sampled;    /* some stand for others, so the tally holds estimates */
    guint64 dropped_count;  /* those that began while too many were open */
    guint64 idle_ns;        /* what awaits_drop_idle() took out */

    struct catalog *catalog;
    struct async_stacks *stacks;
    struct operation_filter *wanted;
    struct waterfalls *waterfalls;
    struct tally *recorded;      /* counts the same awaits without their weights */
    GHashTable *open;            /* by their numbers */
    GHashTable *latest;          /* the number of each thread's latest await */
    GHashTable *sources;         /* a cache of find_await_source() */
    const struct thread *stream; /* the one that has all awaits */
    guint64 read_until_ns;       /* the time of the latest beginning or end */
};

/* The caller has set TALLY, CATALOG, STACKS, WANTED and WATERFALLS, and cleared the rest. */
void awaits_init(struct awaits *awaits, struct dispatcher *events);
void awaits_clear(struct awaits *awaits);

/* The awaits that are still open count up to the end of the log. */
void awaits_end_recording(struct awaits *awaits, const struct recording *recording);

/* Takes out the awaits outside requests that only wait for work or for the end: those without a
 * program frame, and those for the host's shutdown. It needs the roles. */
void awaits_drop_idle(struct awaits *awaits);

/* Corrects the weights by what REQUESTS tell, and cuts off the server's frames, so that chains
 * which differ only in those become one. It needs the roles. Under --request, awaits have no
 * weights. */
void awaits_finish(struct awaits *awaits, const struct requests *requests);

#endif
