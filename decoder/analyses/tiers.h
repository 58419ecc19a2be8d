/* Sums up compilations by their tier, on runtimes that have tiers. */
#ifndef DECODER_ANALYSES_TIERS_H
#define DECODER_ANALYSES_TIERS_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

struct tiers {
    struct tally
        *tally; /* as that of the topic `jit`, with the name of the tier as each cell's class */
    guint64 wall_timed; /* compilations whose log has no CPU time, so that wall time stands in */
    struct catalog *catalog;
    const struct filter *filter;
};

void tiers_init(struct tiers *tiers, struct dispatcher *events, struct catalog *catalog,
                const struct filter *filter, struct tally *tally);

#endif
