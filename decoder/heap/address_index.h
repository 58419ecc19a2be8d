/* Finds the object at an address. A heap walk reports objects in long runs of rising addresses, so
 * it is enough to sort the runs. */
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

/* Returns the object that contains ADDRESS, or NO_NODE. */
guint32 address_index_find(const struct address_index *index, guint64 address);

#endif
