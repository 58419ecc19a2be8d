/* A node dominates those that every path from the top reaches through it: they would go with it. */
#ifndef DECODER_HEAP_DOMINATORS_H
#define DECODER_HEAP_DOMINATORS_H

#include "decoder/heap/graph.h"

/* Nodes are given by their rank, in which the top is 0 and each follows its dominator. */
struct dominator_tree {
    guint32 count;
    guint32 *nodes;
    guint32 *dominators; /* the nearest */
    guint64 *retained;   /* bytes, its own included */
};

/* Needs no recursion, and at most O(edges * log nodes) time. */
struct dominator_tree dominator_tree_new(const struct heap_graph *graph);
void dominator_tree_clear(struct dominator_tree *tree);

#endif
