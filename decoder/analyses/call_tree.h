/* Stacks merged into a tree of methods: from the outermost inwards, or inverted. */
#ifndef DECODER_ANALYSES_CALL_TREE_H
#define DECODER_ANALYSES_CALL_TREE_H

#include "decoder/analyses/tally.h"

struct tree_node {
    const struct symbol *method;
    guint depth;
    guint64 total;
    guint64 self; /* of the stacks that end here */
};

/* Returns struct tree_node in depth-first order, heaviest first, leaving out those below LEAST. */
GArray *call_tree(const struct tally *tally, enum measure by, gboolean inverted, guint64 least);

#endif
