#include "decoder/heap/graph.h"

#include <string.h>

guint heap_root_hash(gconstpointer root)
{
    const struct heap_root *key = root;
    return hash_pointers(key->thread, key->owner, key->name);
}

gboolean heap_roots_equal(gconstpointer a, gconstpointer b)
{
    const struct heap_root *first = a;
    const struct heap_root *second = b;
    if (!first || !second)
        return first == second;
    return first->kind == second->kind && first->thread == second->thread &&
           first->owner == second->owner && first->name == second->name;
}

static gboolean fields_equal(const struct link *first, const struct link *second)
{
    return first->field == second->field &&
           heap_roots_equal(first->static_field, second->static_field);
}

gboolean links_equal(const struct link *first, const struct link *second)
{
    const struct weak_table *table = &first->table;
    const struct weak_table *other = &second->table;
    return fields_equal(first, second) && table->class == other->class &&
           heap_roots_equal(table->root, other->root) && table->holder == other->holder &&
           (!table->holder || fields_equal(table->link, other->link));
}

void heap_graph_free(struct heap_graph *graph)
{
    g_free(graph->classes);
    g_free(graph->sizes);
    g_free(graph->origins);
    g_free(graph->first_edge);
    g_free(graph->targets);
    g_free(graph->edge_links);
    g_array_unref(graph->links);
    g_ptr_array_unref(graph->roots);
    g_free(graph);
}

struct search search_new(const struct heap_graph *graph)
{
    gsize count = (gsize)graph->top + 1;
    struct search search = {.parents = g_new(guint32, count),
                            .edges = g_new(guint32, count),
                            .order = g_new(guint32, count)};
    memset(search.parents, 0xFF, count * sizeof *search.parents); /* sets each to NO_NODE */
    return search;
}

void search_clear(struct search *search)
{
    g_free(search->parents);
    g_free(search->edges);
    g_free(search->order);
}

static inline void visit(struct search *search, guint32 node, guint32 parent, guint32 edge)
{
    if (search->parents[node] != NO_NODE)
        return;
    search->parents[node] = parent;
    search->edges[node] = edge;
    search->order[search->reached++] = node;
}

void search_from(struct search *search, const struct heap_graph *graph, guint32 node)
{
    visit(search, node, graph->top, 0);
}

void search_run(struct search *search, const struct heap_graph *graph)
{
    while (search->expanded < search->reached) {
        guint32 node = search->order[search->expanded++];
        for (guint32 edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            visit(search, graph->targets[edge], node, edge);
    }
}
