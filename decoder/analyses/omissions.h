/* What the recorder says that it left out, or could record only with difficulty. */
#ifndef DECODER_ANALYSES_OMISSIONS_H
#define DECODER_ANALYSES_OMISSIONS_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

struct omissions {
    struct tally *unsampled; /* CPU time that no sample covers, by thread; the stacks are empty */
    GPtrArray *untimed_threads; /* those that got no timer, and so no samples */
    guint64 missed_wall_ns;     /* the time of the wall samples that found no room */
    guint64 stack_fallbacks;    /* how many stacks took the runtime's slow walker */
    gboolean calls_too_deep;    /* calldepth= left some calls out */

    const struct catalog *catalog;
    const struct filter *filter;
};

/* UNSAMPLED stays the caller's. */
void omissions_init(struct omissions *omissions, struct dispatcher *events,
                    const struct catalog *catalog, const struct filter *filter,
                    struct tally *unsampled);
void omissions_clear(struct omissions *omissions);

#endif
