/* The objects of one heap shot and the references between them, in dense arrays. */
#ifndef DECODER_HEAP_GRAPH_H
#define DECODER_HEAP_GRAPH_H

#include "decoder/model/event.h"

#define NO_NODE G_MAXUINT32

enum {
    GRAPH_SIZE_LIMIT = 2000000000, /* of objects, and of references */
    GRAPH_SIZE_UNIT = 8,
};

/* A root of the garbage collector. References that have the same description count as one root,
 * such as all those on one thread's stack. */
struct heap_root {
    enum root_kind kind;
    const struct thread *thread; /* null for none */
    const char *owner;           /* both strings belong to the catalog, and may be empty */
    const char *name;
};

/* For hash tables whose keys are roots. */
guint heap_root_hash(gconstpointer root);
gboolean heap_roots_equal(gconstpointer a, gconstpointer b);

/* A weak table, such as a ConditionalWeakTable, and what holds it if that is known. */
struct weak_table {
    const struct symbol *class;
    const struct heap_root *root; /* null unless a root holds it */
    const struct symbol *holder;  /* null unless an object of this class holds it, by `link` */
    const struct link *link;
};

/* The label of an edge: how one node holds another. That is by a field, by storing a static field
 * of a collectible class, or by being the key of an entry in a weak table. */
struct link {
    const char *field;              /* empty for an array's element, or a root */
    struct heap_root *static_field; /* null for none */
    struct weak_table table;        /* its class is null for none */
};

static inline gboolean link_is_plain(const struct link *link)
{
    return !link->static_field && !link->table.class;
}

/* Equal links have the same name, at the same address. */
static inline const char *link_name(const struct link *link)
{
    return link->static_field ? link->static_field->name : link->field;
}

/* Whether two links, which may be of different graphs, read the same in a path. */
gboolean links_equal(const struct link *first, const struct link *second);

/* Nodes are numbered: first the objects, then the roots, and last the top, an artificial node that
 * holds every root. The last root is artificial too, and holds the objects that no reported root
 * leads to. The edges of a node run from first_edge[node] up to first_edge[node + 1]. */
struct heap_graph {
    const struct catalog *catalog;
    guint32 object_count;
    guint32 top;
    guint32 *classes; /* by object: the index of its class's symbol */
    guint32 *sizes;   /* by object, in units of GRAPH_SIZE_UNIT bytes */
    guint32 *origins; /* by object: the allocating stack's index + 1, or 0; may be null */
    guint32 *first_edge;
    guint32 *targets;    /* by edge: the node that it leads to */
    guint32 *edge_links; /* by edge: an index into `links` */
    GArray *links;       /* struct link */
    GPtrArray *roots;    /* struct heap_root */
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

/* Returns null if NODE is an object or the top. */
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
    guint32 *edges;   /* by node: the edge from its parent */
    guint32 *order;   /* the nodes in the order in which they were reached */
    guint32 reached;  /* how many are in `order` */
    guint32 expanded; /* how many of those have had their edges followed */
};

struct search search_new(const struct heap_graph *graph);
void search_clear(struct search *search);

/* Adds NODE as a starting point, unless it has been reached already. */
void search_from(struct search *search, const struct heap_graph *graph, guint32 node);

/* Reaches everything that the starting points lead to. More may be added afterwards. */
void search_run(struct search *search, const struct heap_graph *graph);

#endif
