/* Counts the direct references to each class's objects, by the class that they come from. */
#ifndef DECODER_HEAP_REFERRERS_H
#define DECODER_HEAP_REFERRERS_H

#include "decoder/heap/graph.h"

struct referrer {
    const struct symbol *target;
    const struct symbol *source; /* null for roots */
    guint64 count;
    guint64 pinning; /* how many of the references are from stacks or pinned handles */
};

/* Returns an array of struct referrer, sorted by the target's index. For each target the roots come
 * first, and then the classes by falling count. */
GArray *find_referrers(const struct heap_graph *graph);

/* Returns the first entry for TARGET, or null, and sets COUNT to the number of its entries. */
const struct referrer *referrers_of(const GArray *referrers, const struct symbol *target,
                                    guint *count);

#endif
