#include "decoder/analyses/subtrees.h"

struct subtree *sum_subtrees(const struct tally *tally, const struct catalog *catalog)
{
    struct subtree *trees = g_new0(struct subtree, catalog->stacks->len);
    for (guint i = 0; i < tally->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(tally->cells, i);
        amounts_add(&trees[cell->stack->index].amounts, &cell->amounts);
        trees[cell->stack->index].has_cells = TRUE;
    }
    for (guint i = catalog->stacks->len - 1; i > 0; i--) {
        if (!trees[i].has_cells)
            continue;
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        struct subtree *parent = &trees[stack->parent->index];
        amounts_add(&parent->amounts, &trees[i].amounts);
        parent->has_cells = TRUE;
        trees[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
    return trees;
}
