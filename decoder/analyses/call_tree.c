/* Splits the stacks level by level and only where they are heavy enough, so the tree of all light
 * branches, which can be far larger than the stacks themselves, is never built. */
#include "decoder/analyses/call_tree.h"

struct path {
    GPtrArray *methods; /* in the tree's order */
    guint64 weight;
};

/* A node with the paths that run through it. */
struct branch {
    struct tree_node node;
    GPtrArray *paths;
};

static void free_path(gpointer data)
{
    g_ptr_array_unref(((struct path *)data)->methods);
    g_free(data);
}

static struct path *path_of(const struct cell *cell, enum measure by, gboolean inverted)
{
    GPtrArray *methods = g_ptr_array_new();
    if (cell->class)
        g_ptr_array_add(methods, (gpointer)cell->class);
    for (const struct stack *stack = cell->stack; stack->method; stack = stack->parent)
        g_ptr_array_add(methods, (gpointer)stack->method);
    for (guint i = 0; !inverted && i < methods->len / 2; i++) {
        gpointer inner = methods->pdata[i];
        methods->pdata[i] = methods->pdata[methods->len - 1 - i];
        methods->pdata[methods->len - 1 - i] = inner;
    }
    return g_memdup2(&(struct path){methods, cell->amounts.of[by]}, sizeof(struct path));
}

static int lighter_first(gconstpointer a, gconstpointer b)
{
    const struct tree_node *first = a;
    const struct tree_node *second = b;
    int order = (first->total > second->total) - (first->total < second->total);
    return order ? order : symbol_compare(second->method, first->method);
}

/* Pushes the branches that PATHS split into at DEPTH, so that the heaviest is popped first. */
static void push_branches(GQueue *pending, const GPtrArray *paths, guint depth, guint64 least)
{
    g_autoptr(GHashTable) by_method = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < paths->len; i++) {
        struct path *path = g_ptr_array_index(paths, i);
        if (depth >= path->methods->len)
            continue;
        const struct symbol *method = g_ptr_array_index(path->methods, depth);
        struct branch *branch = g_hash_table_lookup(by_method, method);
        if (!branch) {
            branch = g_memdup2(&(struct branch){{method, depth, 0, 0}, g_ptr_array_new()},
                               sizeof *branch);
            g_hash_table_insert(by_method, (gpointer)method, branch);
        }
        branch->node.total += path->weight;
        branch->node.self += depth + 1 == path->methods->len ? path->weight : 0;
        g_ptr_array_add(branch->paths, path);
    }

    g_autoptr(GList) branches = g_list_sort(g_hash_table_get_values(by_method), lighter_first);
    for (GList *link = branches; link; link = link->next) {
        struct branch *branch = link->data;
        if (branch->node.total >= least) {
            g_queue_push_head(pending, branch);
        } else {
            g_ptr_array_unref(branch->paths);
            g_free(branch);
        }
    }
}

GArray *call_tree(const struct tally *tally, enum measure by, gboolean inverted, guint64 least)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(free_path);
    for (guint i = 0; i < tally->cells->len; i++)
        g_ptr_array_add(paths, path_of(g_ptr_array_index(tally->cells, i), by, inverted));

    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(struct tree_node));
    GQueue pending = G_QUEUE_INIT;
    push_branches(&pending, paths, 0, least);
    for (struct branch *branch; (branch = g_queue_pop_head(&pending)); g_free(branch)) {
        g_array_append_val(nodes, branch->node);
        push_branches(&pending, branch->paths, branch->node.depth + 1, least);
        g_ptr_array_unref(branch->paths);
    }
    return nodes;
}
