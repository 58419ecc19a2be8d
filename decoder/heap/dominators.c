/* Lengauer and Tarjan's algorithm with simple path compression. Ranks are depth-first preorder. */
#include "decoder/heap/dominators.h"

#include <string.h>

struct solver {
    guint32 count;
    guint32 *nodes;
    guint32 *ancestors;    /* at first the parents in the search */
    guint32 *first_source; /* into sources */
    guint32 *sources;      /* of the edges that lead to each, apart from the search's own */
    guint32 *semi;
    guint32 *least; /* on the compressed path above each, the one with the lowest semi */
};

static guint32 *new_filled(gsize count)
{
    return memset(g_new(guint32, count), 0xFF, count * sizeof(guint32));
}

/* Returns the ranks by node. */
static guint32 *rank_nodes(struct solver *solver, const struct heap_graph *graph)
{
    guint32 *ranks = new_filled(solver->count);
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
            at = ranks[target] = ranked++;
        }
    }
    return ranks;
}

/* The first pass counts, leaving each start at its end. The second fills backwards from there. */
static void gather_sources(struct solver *solver, const struct heap_graph *graph,
                           const guint32 *ranks)
{
    guint32 *first = solver->first_source = g_new0(guint32, (gsize)solver->count + 1);
    for (int pass = 0; pass < 2; pass++) {
        for (guint32 node = 0; node < solver->count; node++) {
            for (guint32 edge = graph->first_edge[node]; edge < graph->first_edge[node + 1];
                 edge++) {
                guint32 target = ranks[graph->targets[edge]];
                if (solver->ancestors[target] == ranks[node])
                    continue;
                if (pass == 0)
                    first[target]++;
                else
                    solver->sources[--first[target]] = ranks[node];
            }
        }
        for (guint32 rank = 0; pass == 0 && rank < solver->count; rank++)
            first[rank + 1] += first[rank];
        if (pass == 0)
            solver->sources = g_new(guint32, (gsize)first[solver->count] + 1);
    }
}

/* Those from LINKED on are in the forest. The way up is remembered by turning its links around. */
static inline guint32 evaluate(struct solver *solver, guint32 rank, guint32 linked)
{
    if (rank < linked)
        return rank;
    guint32 *ancestors = solver->ancestors;
    guint32 below = NO_NODE;
    guint32 at = rank;
    while (ancestors[at] >= linked) {
        guint32 above = ancestors[at];
        ancestors[at] = below;
        below = at;
        at = above;
    }
    while (below != NO_NODE) {
        guint32 next = ancestors[below];
        if (solver->semi[solver->least[at]] < solver->semi[solver->least[below]])
            solver->least[below] = solver->least[at];
        ancestors[below] = ancestors[at];
        at = below;
        below = next;
    }
    return solver->least[rank];
}

/* One array holds the buckets: a node's entry is its bucket's head until that is emptied, and then
 * its link in the bucket that it joins. */
static guint32 *solve(struct solver *solver)
{
    guint32 *semi = solver->semi = g_new(guint32, solver->count);
    guint32 *dominators = g_new0(guint32, solver->count);
    g_autofree guint32 *buckets = new_filled(solver->count);
    solver->least = g_new(guint32, solver->count);
    for (guint32 rank = 0; rank < solver->count; rank++)
        semi[rank] = solver->least[rank] = rank;

    for (guint32 rank = solver->count; rank-- > 0;) {
        for (guint32 member = buckets[rank]; member != NO_NODE; member = buckets[member]) {
            guint32 lowest = evaluate(solver, member, rank + 1);
            dominators[member] = semi[lowest] < rank ? lowest : rank;
        }
        if (rank == 0)
            break;
        semi[rank] = solver->ancestors[rank];
        for (guint32 i = solver->first_source[rank]; i < solver->first_source[rank + 1]; i++) {
            guint32 candidate = semi[evaluate(solver, solver->sources[i], rank + 1)];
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
    gather_sources(&solver, graph, ranks);
    g_free(ranks);
    struct dominator_tree tree = {count, solver.nodes, solve(&solver), NULL};
    g_free(solver.ancestors);
    g_free(solver.first_source);
    g_free(solver.sources);
    g_free(solver.semi);
    g_free(solver.least);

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
