/* Who refers to each class's objects, one step back. */
#ifndef DECODER_HEAP_REFERRERS_H
#define DECODER_HEAP_REFERRERS_H

#include "decoder/heap/graph.h"

struct referrer {
    const struct symbol *target;
    const struct symbol *source; /* null for roots */
    guint64 count;
    guint64 pinning; /* those of the roots that are stacks or pinned handles */
};

/* An array of struct referrer: by the target's index, roots first, and then the largest count. */
GArray *find_referrers(const struct heap_graph *graph);

/* The first for TARGET, and how many there are. */
const struct referrer *referrers_of(const GArray *referrers, const struct symbol *target,
                                    guint *count);

#endif
