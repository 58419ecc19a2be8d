#include "decoder/heap/retained.h"

#include "decoder/heap/shapes.h"

enum {
    HOLDER_STEP_LIMIT = 8
};

static guint32 *count_dominated(const struct dominator_tree *tree)
{
    guint32 *counts = g_new0(guint32, tree->count);
    for (guint32 rank = tree->count; rank-- > 1;)
        counts[tree->dominators[rank]] += ++counts[rank];
    counts[0]++;
    return counts;
}

/* In the tree's own preorder, all that a node dominates follows it at once. */
static guint32 *order_by_tree(const struct dominator_tree *tree, const guint32 *counts)
{
    guint32 *order = g_new0(guint32, tree->count);
    g_autofree guint32 *next_place = g_new(guint32, tree->count);
    next_place[0] = 1;
    for (guint32 rank = 1; rank < tree->count; rank++) {
        guint32 place = next_place[tree->dominators[rank]];
        next_place[tree->dominators[rank]] += counts[rank];
        next_place[rank] = place + 1;
        order[place] = rank;
    }
    return order;
}

guint64 *retained_by_class(const struct heap_graph *graph, const struct dominator_tree *tree)
{
    guint64 *retained = g_new0(guint64, graph->catalog->symbols->len);
    g_autofree guint32 *covered_until = g_new0(guint32, graph->catalog->symbols->len);
    g_autofree guint32 *counts = count_dominated(tree);
    g_autofree guint32 *order = order_by_tree(tree, counts);
    for (guint32 place = 1; place < tree->count; place++) {
        guint32 node = tree->nodes[order[place]];
        if (node < graph->object_count && place >= covered_until[graph->classes[node]]) {
            retained[graph->classes[node]] += tree->retained[order[place]];
            covered_until[graph->classes[node]] = place + counts[order[place]];
        }
    }
    return retained;
}

/* Null if there are objects in between. */
static const struct link *link_between(const struct heap_graph *graph, guint32 from, guint32 to)
{
    for (guint32 edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++)
        if (graph->targets[edge] == to)
            return graph_link(graph, edge);
    return NULL;
}

/* It stops at the head of a list, whose every link holds nearly as much as the one before. */
static void follow_bulk(struct path *path, const struct dominator_tree *tree,
                        const guint32 *heaviest, guint32 rank)
{
    const struct heap_graph *graph = path->graph;
    for (gboolean goes_on = TRUE; goes_on; rank = heaviest[rank]) {
        guint32 node = tree->nodes[rank];
        guint32 next = tree->nodes[heaviest[rank]];
        gboolean is_object = node < graph->object_count;
        const struct link *link =
            heaviest[rank] && tree->retained[heaviest[rank]] >= path->bytes - path->bytes / 5
                ? link_between(graph, node, next)
                : NULL;
        goes_on = link && path->steps->len + 1 < HOLDER_STEP_LIMIT &&
                  !(is_object && graph->classes[node] == graph->classes[next]);
        if (is_object)
            path_add_step(path, graph_class(graph, node), goes_on ? link : NULL);
    }
}

static void add_roots(GPtrArray *holders, const struct heap_graph *graph,
                      const struct dominator_tree *tree, const guint32 *counts)
{
    g_autofree guint32 *heaviest = g_new0(guint32, tree->count);
    for (guint32 rank = 1; rank < tree->count; rank++) {
        guint32 *child = &heaviest[tree->dominators[rank]];
        if (!*child || tree->retained[rank] > tree->retained[*child])
            *child = rank;
    }
    for (guint32 rank = 1; rank < tree->count; rank++) {
        const struct heap_root *root = graph_root(graph, tree->nodes[rank]);
        if (!root || tree->retained[rank] == 0)
            continue;
        struct path *path = path_new(graph, root);
        path->bytes = tree->retained[rank];
        path->count = counts[rank] - 1;
        follow_bulk(path, tree, heaviest, rank);
        g_ptr_array_add(holders, path);
    }
}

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
    add_roots(holders, graph, tree, counts);
    sort_paths(holders);
    return holders;
}
