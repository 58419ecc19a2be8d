/* The dominator tree of a heap. Node A dominates node B if every path from the top to B leads
 * through A, so that B would be freed together with A. */
#ifndef DECODER_HEAP_DOMINATORS_H
#define DECODER_HEAP_DOMINATORS_H

#include "decoder/heap/graph.h"

/* The arrays are indexed by rank. The top has rank 0, and every other node has a higher rank than
 * its dominator. */
struct dominator_tree {
    guint32 count;
    guint32 *nodes;      /* the node's number in the graph */
    guint32 *dominators; /* the rank of its immediate dominator */
    guint64 *retained;   /* the bytes that it dominates, including its own */
};

/* Needs no recursion, and at most O(edges * log nodes) time. */
struct dominator_tree dominator_tree_new(const struct heap_graph *graph);
void dominator_tree_clear(struct dominator_tree *tree);

#endif
