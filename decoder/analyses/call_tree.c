#include "decoder/analyses/call_tree.h"

#include "decoder/analyses/subtrees.h"
#include "decoder/model/order.h"

/* What is left of one weighed stack, on the way from its innermost frame outwards. */
struct path {
    const struct stack *rest;
    guint64 weight;
};

/* A node whose children are still to be found. */
struct branch {
    struct tree_node node;
    const struct stack *stack; /* only in a top-down tree */
    GArray *paths;             /* only in an inverted tree */
};

static const struct stack *fold_recursion(struct catalog *catalog, const struct stack *parent,
                                          const struct stack *stack)
{
    return parent->method == stack->method ? parent : catalog_stack(catalog, parent, stack->method);
}

static struct tally *simplify(const struct tally *tally, struct catalog *catalog)
{
    g_autofree const struct stack **simple = catalog_map_stacks(catalog, fold_recursion);
    struct tally *result = tally_new();
    for (guint i = 0; i < tally->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(tally->cells, i);
        const struct stack *stack = simple[cell->stack->index];
        amounts_add(tally_at(result, NULL,
                             cell->class ? catalog_stack(catalog, stack, cell->class) : stack,
                             NULL),
                    &cell->amounts);
    }
    return result;
}

static GList *callees(const struct branch *branch, const struct subtree *trees,
                      const struct catalog *catalog, enum measure by)
{
    GList *children = NULL;
    for (guint i = trees[branch->stack->index].first_child; i != 0; i = trees[i].next_sibling) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        struct branch child = {{stack->method, 0, trees[i].amounts.of[by], 0}, stack, NULL};
        children = g_list_prepend(children, g_memdup2(&child, sizeof child));
    }
    return children;
}

static GList *callers(const struct branch *branch)
{
    g_autoptr(GHashTable) by_method = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < branch->paths->len; i++) {
        struct path path = g_array_index(branch->paths, struct path, i);
        const struct symbol *method = path.rest->method;
        if (!method)
            continue;
        struct branch *child = g_hash_table_lookup(by_method, method);
        if (!child) {
            child = g_new0(struct branch, 1);
            child->node.method = method;
            child->paths = g_array_new(FALSE, FALSE, sizeof path);
            g_hash_table_insert(by_method, (gpointer)method, child);
        }
        child->node.total += path.weight;
        path.rest = path.rest->parent;
        g_array_append_val(child->paths, path);
    }
    return g_hash_table_get_values(by_method);
}

static struct branch *new_root(const struct tally *tally, const struct catalog *catalog,
                               enum measure by)
{
    struct branch *root = g_new0(struct branch, 1);
    root->stack = catalog->root;
    root->paths = g_array_new(FALSE, FALSE, sizeof(struct path));
    for (guint i = 0; i < tally->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(tally->cells, i);
        struct path path = {cell->stack, cell->amounts.of[by]};
        g_array_append_val(root->paths, path);
    }
    return root;
}

static void free_branch(struct branch *branch)
{
    if (branch->paths)
        g_array_unref(branch->paths);
    g_free(branch);
}

static int lighter_first(gconstpointer a, gconstpointer b)
{
    const struct tree_node *first = a;
    const struct tree_node *second = b;
    int order = ASCENDING(first->total, second->total);
    return order ? order : symbol_compare(second->method, first->method);
}

GArray *call_tree(const struct tally *tally, struct catalog *catalog, struct tree_shape shape)
{
    struct tally *simple = simplify(tally, catalog);
    g_autofree struct subtree *trees = sum_subtrees(simple, catalog);
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(struct tree_node));
    GQueue pending = G_QUEUE_INIT;
    g_queue_push_head(&pending, new_root(simple, catalog, shape.by));
    for (struct branch *branch; (branch = g_queue_pop_head(&pending)); free_branch(branch)) {
        g_autoptr(GList) children = g_list_sort(
            shape.inverted ? callers(branch) : callees(branch, trees, catalog, shape.by),
            lighter_first);
        branch->node.self = shape.inverted ? 0 : branch->node.total;
        for (GList *link = children; link; link = link->next) {
            struct branch *child = link->data;
            child->node.depth = branch->node.method ? branch->node.depth + 1 : 0;
            branch->node.self -= shape.inverted ? 0 : child->node.total;
            if (child->node.total >= shape.least &&
                (!shape.inverted || child->node.depth < shape.caller_levels))
                g_queue_push_head(&pending, child);
            else
                free_branch(child);
        }
        if (branch->node.method)
            g_array_append_val(nodes, branch->node);
    }
    tally_free(simple);
    return nodes;
}
