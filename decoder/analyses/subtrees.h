/* Each stack with everything beneath it. */
#ifndef DECODER_ANALYSES_SUBTREES_H
#define DECODER_ANALYSES_SUBTREES_H

#include "decoder/model/tally.h"

/* Links are stack indexes, and lead only to subtrees that have cells. 0, the root's, means none. */
struct subtree {
    struct amounts amounts;
    gboolean has_cells;
    guint first_child;
    guint next_sibling;
};

/* By stack index. The caller frees it. */
struct subtree *sum_subtrees(const struct tally *tally, const struct catalog *catalog);

#endif
