/* For a GTree whose keys begin with a 64-bit address. */
#ifndef DECODER_READERS_MLPD_STARTS_H
#define DECODER_READERS_MLPD_STARTS_H

#include "decoder/model/order.h"

static inline int compare_starts(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return ASCENDING(*(const guint64 *)a, *(const guint64 *)b);
}

/* The key with the highest start up to ADDRESS, or null. */
static inline gconstpointer last_starting_by(GTree *tree, guint64 address)
{
    GTreeNode *after = g_tree_upper_bound(tree, &address);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(tree);
    return node ? g_tree_node_key(node) : NULL;
}

#endif
