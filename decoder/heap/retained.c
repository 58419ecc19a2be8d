#include "decoder/heap/retained.h"

#include "decoder/heap/groups.h"

enum {
    HOLDER_STEP_LIMIT = 8,
    MINOR_SHARE_DIVISOR = 5, /* a root's path goes on while all but a fifth lies ahead */
};

/* Returns, by rank, how many nodes each node dominates, including itself. */
static guint32 *count_dominated(const struct dominator_tree *tree)
{
    guint32 *counts = g_new0(guint32, tree->count);
    for (guint32 rank = tree->count; rank-- > 1;) {
        counts[rank]++;
        counts[tree->dominators[rank]] += counts[rank];
    }
    counts[0]++;
    return counts;
}

/* Returns the ranks in preorder of the dominator tree, where each node is directly followed by all
 * that it dominates. */
static guint32 *order_by_tree(const struct dominator_tree *tree, const guint32 *counts)
{
    guint32 *order = g_new0(guint32, tree->count);
    g_autofree guint32 *next_position = g_new(guint32, tree->count);
    next_position[0] = 1;
    for (guint32 rank = 1; rank < tree->count; rank++) {
        guint32 position = next_position[tree->dominators[rank]];
        next_position[tree->dominators[rank]] += counts[rank];
        next_position[rank] = position + 1;
        order[position] = rank;
    }
    return order;
}

guint64 *retained_by_class(const struct heap_graph *graph, const struct dominator_tree *tree)
{
    guint64 *retained = g_new0(guint64, graph->catalog->symbols->len);
    /* By class: the position up to which an object of that class has counted everything already. */
    g_autofree guint32 *covered_until = g_new0(guint32, graph->catalog->symbols->len);
    g_autofree guint32 *counts = count_dominated(tree);
    g_autofree guint32 *order = order_by_tree(tree, counts);
    for (guint32 position = 1; position < tree->count; position++) {
        guint32 node = tree->nodes[order[position]];
        if (node < graph->object_count && position >= covered_until[graph->classes[node]]) {
            retained[graph->classes[node]] += tree->retained[order[position]];
            covered_until[graph->classes[node]] = position + counts[order[position]];
        }
    }
    return retained;
}

/* Returns the link of an edge from FROM to TO, or null if there is no direct edge. */
static const struct link *link_between(const struct heap_graph *graph, guint32 from, guint32 to)
{
    for (guint32 edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++)
        if (graph->targets[edge] == to)
            return graph_link(graph, edge);
    return NULL;
}

/* Extends PATH from RANK to its heaviest child, again and again, while that child retains most of
 * the path's bytes. It stops at the head of a linked list, because there every element retains
 * nearly as much as the one before. */
static void follow_heaviest_child(struct path *path, const struct heap_graph *graph,
                                  const struct dominator_tree *tree, const guint32 *heaviest,
                                  guint32 rank)
{
    guint64 most_bytes = path->bytes - path->bytes / MINOR_SHARE_DIVISOR;
    for (;; rank = heaviest[rank]) {
        guint32 child = heaviest[rank];
        guint32 node = tree->nodes[rank];
        guint32 next = tree->nodes[child];
        gboolean is_object = node < graph->object_count;
        const struct link *link = NULL;
        if (child && tree->retained[child] >= most_bytes &&
            path->steps->len + 1 < HOLDER_STEP_LIMIT)
            link = link_between(graph, node, next);
        if (link && is_object && graph->classes[node] == graph->classes[next])
            link = NULL; /* the head of a list */
        if (is_object)
            path_add_step(path, graph_class(graph, node), link);
        if (!link)
            return;
    }
}

/* Adds a path for each root that retains anything by itself. */
static void add_root_paths(GPtrArray *holders, const struct heap_graph *graph,
                           const struct dominator_tree *tree, const guint32 *counts)
{
    g_autofree guint32 *heaviest = g_new0(guint32, tree->count); /* by rank; 0 for no child */
    for (guint32 rank = 1; rank < tree->count; rank++) {
        guint32 *child = &heaviest[tree->dominators[rank]];
        if (!*child || tree->retained[rank] > tree->retained[*child])
            *child = rank;
    }
    for (guint32 rank = 1; rank < tree->count; rank++) {
        const struct heap_root *root = graph_root(graph, tree->nodes[rank]);
        if (!root || tree->retained[rank] == 0)
            continue;
        struct path *path = path_new(root);
        path->bytes = tree->retained[rank];
        path->count = counts[rank] - 1;
        follow_heaviest_child(path, graph, tree, heaviest, rank);
        g_ptr_array_add(holders, path);
    }
}

/* An object is shared if only the top dominates it, which means that several roots hold it. */
struct shared {
    const struct dominator_tree *tree;
    const guint32 *counts;
    const guint32 *ranks; /* by node; 0 unless it is shared */
};

static struct weight weigh_shared(const struct heap_graph *graph, guint32 object,
                                  gconstpointer data)
{
    (void)graph;
    const struct shared *shared = data;
    guint32 rank = shared->ranks[object];
    return rank ? (struct weight){shared->counts[rank], shared->tree->retained[rank]}
                : (struct weight){0};
}

GPtrArray *largest_holders(const struct heap_graph *graph, const struct dominator_tree *tree)
{
    g_autofree guint32 *counts = count_dominated(tree);
    g_autofree guint32 *ranks = g_new0(guint32, tree->count);
    for (guint32 rank = 1; rank < tree->count; rank++)
        if (tree->dominators[rank] == 0)
            ranks[tree->nodes[rank]] = rank;
    GPtrArray *holders =
        group_by_shape(graph, ALL_ROOTS, weigh_shared, &(struct shared){tree, counts, ranks});
    for (guint i = 0; i < holders->len; i++)
        ((struct path *)g_ptr_array_index(holders, i))->is_shared = TRUE;
    add_root_paths(holders, graph, tree, counts);
    sort_paths(holders);
    return holders;
}
