/* Lengauer and Tarjan's algorithm, with simple path compression. A node's rank is its position in
 * the preorder of a depth-first search from the top. */
#include "decoder/heap/dominators.h"

#include <string.h>

/* All arrays but `predecessors` are indexed by rank, and all but `nodes` and `first_predecessor`
 * hold ranks. */
struct solver {
    guint32 count;
    guint32 *nodes;
    guint32 *ancestors;         /* the parents in the search, until paths are compressed */
    guint32 *first_predecessor; /* where each node's entries start in `predecessors` */
    guint32 *predecessors;      /* the nodes with an edge to each node, except for its parent */
    guint32 *semi;              /* semidominators */
    guint32 *labels;            /* the node with the lowest semidominator on the compressed path */
};

static guint32 *new_array_of_no_node(gsize count)
{
    return memset(g_new(guint32, count), 0xFF, count * sizeof(guint32));
}

/* Runs the depth-first search. Returns the rank of each node. */
static guint32 *rank_nodes(struct solver *solver, const struct heap_graph *graph)
{
    guint32 *ranks = new_array_of_no_node(solver->count);
    g_autofree guint32 *next_edge = g_new(guint32, solver->count);
    guint32 ranked = 1;
    ranks[graph->top] = 0;
    solver->nodes[0] = graph->top;
    solver->ancestors[0] = NO_NODE;
    next_edge[0] = graph->first_edge[graph->top];
    for (guint32 at = 0; at != NO_NODE;) {
        if (next_edge[at] == graph->first_edge[solver->nodes[at] + 1]) {
            at = solver->ancestors[at];
            continue;
        }
        guint32 target = graph->targets[next_edge[at]++];
        if (ranks[target] == NO_NODE) {
            solver->nodes[ranked] = target;
            solver->ancestors[ranked] = at;
            next_edge[ranked] = graph->first_edge[target];
            ranks[target] = ranked;
            at = ranked++;
        }
    }
    return ranks;
}

/* Builds the lists of predecessors by a counting sort. The first pass counts them, and running sums
 * then give the end of each list. The second pass fills each list backwards, which leaves
 * first_predecessor at its start. */
static void gather_predecessors(struct solver *solver, const struct heap_graph *graph,
                                const guint32 *ranks)
{
    enum {
        COUNTING,
        FILLING
    };
    guint32 *first = g_new0(guint32, (gsize)solver->count + 1);
    solver->first_predecessor = first;
    for (int pass = COUNTING; pass <= FILLING; pass++) {
        for (guint32 node = 0; node < solver->count; node++) {
            for (guint32 edge = graph->first_edge[node]; edge < graph->first_edge[node + 1];
                 edge++) {
                guint32 target = ranks[graph->targets[edge]];
                if (solver->ancestors[target] == ranks[node])
                    continue;
                if (pass == COUNTING)
                    first[target]++;
                else
                    solver->predecessors[--first[target]] = ranks[node];
            }
        }
        if (pass == COUNTING) {
            for (guint32 rank = 0; rank < solver->count; rank++)
                first[rank + 1] += first[rank];
            solver->predecessors = g_new(guint32, (gsize)first[solver->count] + 1);
        }
    }
}

/* The algorithm's EVAL: returns the node with the lowest semidominator on the path from RANK up
 * through the forest, and compresses that path. Ranks from FIRST_LINKED on are in the forest. To
 * need no recursion, it reverses the links on the way up and follows them back down. */
static inline guint32 evaluate(struct solver *solver, guint32 rank, guint32 first_linked)
{
    if (rank < first_linked)
        return rank;
    guint32 *ancestors = solver->ancestors;
    guint32 below = NO_NODE;
    guint32 at = rank;
    while (ancestors[at] >= first_linked) {
        guint32 above = ancestors[at];
        ancestors[at] = below;
        below = at;
        at = above;
    }
    while (below != NO_NODE) {
        guint32 next = ancestors[below];
        if (solver->semi[solver->labels[at]] < solver->semi[solver->labels[below]])
            solver->labels[below] = solver->labels[at];
        ancestors[below] = ancestors[at];
        at = below;
        below = next;
    }
    return solver->labels[rank];
}

/* Returns the immediate dominator of each rank. A bucket lists the nodes that share a
 * semidominator, and one array holds all of these lists: a node's entry is the head of its own
 * bucket until that is processed, and afterwards its link in the bucket that it joins. */
static guint32 *solve(struct solver *solver)
{
    guint32 *semi = g_new(guint32, solver->count);
    solver->semi = semi;
    guint32 *dominators = g_new0(guint32, solver->count);
    g_autofree guint32 *buckets = new_array_of_no_node(solver->count);
    solver->labels = g_new(guint32, solver->count);
    for (guint32 rank = 0; rank < solver->count; rank++)
        semi[rank] = solver->labels[rank] = rank;

    for (guint32 rank = solver->count; rank-- > 0;) {
        for (guint32 member = buckets[rank]; member != NO_NODE; member = buckets[member]) {
            guint32 lowest = evaluate(solver, member, rank + 1);
            dominators[member] = semi[lowest] < rank ? lowest : rank;
        }
        if (rank == 0)
            break;
        semi[rank] = solver->ancestors[rank];
        for (guint32 i = solver->first_predecessor[rank]; i < solver->first_predecessor[rank + 1];
             i++) {
            guint32 candidate = semi[evaluate(solver, solver->predecessors[i], rank + 1)];
            semi[rank] = MIN(semi[rank], candidate);
        }
        buckets[rank] = buckets[semi[rank]];
        buckets[semi[rank]] = rank;
    }
    for (guint32 rank = 1; rank < solver->count; rank++)
        if (dominators[rank] != semi[rank])
            dominators[rank] = dominators[dominators[rank]];
    return dominators;
}

struct dominator_tree dominator_tree_new(const struct heap_graph *graph)
{
    guint32 count = graph->top + 1;
    struct solver solver = {
        .count = count, .nodes = g_new0(guint32, count), .ancestors = g_new0(guint32, count)};
    guint32 *ranks = rank_nodes(&solver, graph);
    gather_predecessors(&solver, graph, ranks);
    g_free(ranks);
    struct dominator_tree tree = {count, solver.nodes, solve(&solver), NULL};
    g_free(solver.ancestors);
    g_free(solver.first_predecessor);
    g_free(solver.predecessors);
    g_free(solver.semi);
    g_free(solver.labels);

    tree.retained = g_new0(guint64, count);
    for (guint32 rank = count; rank-- > 1;) {
        tree.retained[rank] += graph_size(graph, tree.nodes[rank]);
        tree.retained[tree.dominators[rank]] += tree.retained[rank];
    }
    return tree;
}

void dominator_tree_clear(struct dominator_tree *tree)
{
    g_free(tree->nodes);
    g_free(tree->dominators);
    g_free(tree->retained);
}
