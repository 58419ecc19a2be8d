/* The objects of one heap shot and the references between them, in dense arrays. */
#ifndef DECODER_HEAP_GRAPH_H
#define DECODER_HEAP_GRAPH_H

#include "decoder/model/event.h"

#define NO_NODE G_MAXUINT32

enum {
    GRAPH_SIZE_LIMIT = 2000000000, /* of objects, and of references */
    GRAPH_SIZE_UNIT = 8,
};

/* All that has one name counts as one root, such as the whole stack of a thread. */
struct heap_root {
    enum root_kind kind;
    const struct thread *thread; /* null for none */
    const char *owner;           /* texts are the catalog's, and may be empty */
    const char *name;
};

/* How one node holds another: by a field, or as the key of an entry in a weak table. */
struct link {
    const char *field;        /* empty for an array's element, or a root */
    guint32 table;            /* the array of entries, or NO_NODE */
    guint32 table_holders[2]; /* the table that has the array, and what holds that; or NO_NODE */
    const char *table_field;
};

/* The nodes are the objects, then the roots, then the top, which holds every root. An object that
 * no root leads to gets a root that says so. A node's edges are from first_edge[node] up to the
 * next's. */
struct heap_graph {
    const struct catalog *catalog;
    guint32 object_count;
    guint32 top;
    guint32 *classes; /* symbol indexes */
    guint32 *sizes;   /* in GRAPH_SIZE_UNIT */
    guint32 *origins; /* stack indexes plus one, or 0; null if none is known */
    guint32 *first_edge;
    guint32 *targets;
    guint32 *edge_links;
    GArray *links;
    GPtrArray *roots;
};

void heap_graph_free(struct heap_graph *graph);

static inline const struct symbol *graph_class(const struct heap_graph *graph, guint32 object)
{
    return g_ptr_array_index(graph->catalog->symbols, graph->classes[object]);
}

static inline guint64 graph_size(const struct heap_graph *graph, guint32 node)
{
    return node < graph->object_count ? (guint64)graph->sizes[node] * GRAPH_SIZE_UNIT : 0;
}

/* Null for an object, or the top. */
static inline const struct heap_root *graph_root(const struct heap_graph *graph, guint32 node)
{
    return node >= graph->object_count && node < graph->top
               ? g_ptr_array_index(graph->roots, node - graph->object_count)
               : NULL;
}

static inline const struct link *graph_link(const struct heap_graph *graph, guint32 edge)
{
    return &g_array_index(graph->links, struct link, graph->edge_links[edge]);
}

/* A breadth-first search, which gives each node a shortest path. */
struct search {
    guint32 *parents; /* NO_NODE until a node is reached */
    guint32 *edges;   /* from the parent */
    guint32 *order;
    guint32 reached;
    guint32 expanded;
};

struct search search_new(const struct heap_graph *graph);
void search_clear(struct search *search);

/* Adds a starting point, unless it has been reached. search_run() then finds all that is new. */
void search_from(struct search *search, const struct heap_graph *graph, guint32 node);
void search_run(struct search *search, const struct heap_graph *graph);

#endif
