/* Finds the object at an address. A walk gives objects in long rising runs, so only the runs are
 * sorted. */
#ifndef DECODER_HEAP_ADDRESS_INDEX_H
#define DECODER_HEAP_ADDRESS_INDEX_H

#include "decoder/heap/graph.h"

struct address_index {
    const struct heap_graph *graph;
    const guint64 *addresses; /* by object */
    GArray *runs;
};

struct address_index address_index_new(const struct heap_graph *graph, const guint64 *addresses);
void address_index_clear(struct address_index *index);

/* ADDRESS may point into the object. Returns NO_NODE if there is none. */
guint32 address_index_find(const struct address_index *index, guint64 address);

#endif
