/* Stacks merged into a tree of methods: from the outermost inwards, or inverted. A class counts as
 * the innermost frame, and direct recursion as one frame. */
#ifndef DECODER_ANALYSES_CALL_TREE_H
#define DECODER_ANALYSES_CALL_TREE_H

#include "decoder/model/tally.h"

struct tree_shape {
    enum measure by;
    gboolean inverted;
    guint64 least;       /* lighter branches are left out */
    guint caller_levels; /* the depth of an inverted tree, whose cost is this times the stacks */
};

struct tree_node {
    const struct symbol *method;
    guint depth;
    guint64 total;
    guint64 self; /* only top-down */
};

/* Returns struct tree_node in depth-first order, heaviest first. */
GArray *call_tree(const struct tally *tally, struct catalog *catalog, struct tree_shape shape);

#endif
