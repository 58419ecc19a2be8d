#include "decoder/heap/graph_builder.h"

#include "decoder/heap/address_index.h"
#include "decoder/model/order.h"

#include <string.h>

#define NO_ROOT G_MAXUINT32

enum {
    UNNAMED_LINK = 0, /* the link without a field, which every graph starts with */
    INITIAL_CAPACITY = 1024,
};

/* An edge from a root, or from the key of a weak table's entry. Unlike ordinary references, these
 * are not reported right after their source, so they are sorted and merged in at the end. */
struct late_edge {
    guint32 root; /* its number, or NO_ROOT if the edge is from a key */
    guint32 link;
    guint64 key_address;
    guint64 target_address;
    guint32 source; /* the nodes at both ends, once resolve_late_edges() has run */
    guint32 target;
};

/* The link that all entries of one weak table share. */
struct table_link {
    guint32 entries; /* the object that is their array */
    guint32 link;
};

struct graph_builder {
    struct catalog *catalog;
    struct heap_graph *graph;
    guint64 *addresses;
    gsize object_capacity;
    guint64 *target_addresses;
    guint32 edge_count;
    gsize edge_capacity;
    GArray *late_edges;
    GArray *table_links;
    GHashTable *link_numbers;
    GHashTable *root_numbers;
};

static guint32 add_link(struct heap_graph *graph, struct link link)
{
    g_array_append_val(graph->links, link);
    return graph->links->len - 1;
}

static void clear_link(gpointer link)
{
    g_free(((struct link *)link)->static_field);
}

guint32 graph_builder_link(struct graph_builder *builder, const char *field)
{
    field = catalog_text(builder->catalog, field);
    gpointer number;
    if (!g_hash_table_lookup_extended(builder->link_numbers, field, NULL, &number)) {
        number = GUINT_TO_POINTER(add_link(builder->graph, (struct link){.field = field}));
        g_hash_table_insert(builder->link_numbers, (gpointer)field, number);
    }
    return GPOINTER_TO_UINT(number);
}

struct graph_builder *graph_builder_new(struct catalog *catalog)
{
    struct graph_builder *builder = g_new0(struct graph_builder, 1);
    builder->catalog = catalog;
    builder->graph = g_new0(struct heap_graph, 1);
    builder->graph->catalog = catalog;
    builder->graph->links = g_array_new(FALSE, FALSE, sizeof(struct link));
    g_array_set_clear_func(builder->graph->links, clear_link);
    builder->graph->roots = g_ptr_array_new_with_free_func(g_free);
    builder->late_edges = g_array_new(FALSE, FALSE, sizeof(struct late_edge));
    builder->table_links = g_array_new(FALSE, FALSE, sizeof(struct table_link));
    builder->link_numbers = g_hash_table_new(NULL, NULL);
    builder->root_numbers = g_hash_table_new(heap_root_hash, heap_roots_equal);
    graph_builder_link(builder, ""); /* becomes UNNAMED_LINK */
    return builder;
}

void graph_builder_free(struct graph_builder *builder)
{
    g_clear_pointer(&builder->graph, heap_graph_free);
    g_free(builder->addresses);
    g_free(builder->target_addresses);
    g_array_unref(builder->late_edges);
    g_array_unref(builder->table_links);
    g_hash_table_unref(builder->link_numbers);
    g_hash_table_unref(builder->root_numbers);
    g_free(builder);
}

static void intern_names(struct graph_builder *builder, struct heap_root *root)
{
    root->owner = catalog_text(builder->catalog, root->owner);
    root->name = catalog_text(builder->catalog, root->name);
}

guint32 graph_builder_static_link(struct graph_builder *builder, struct heap_root field)
{
    intern_names(builder, &field);
    return add_link(builder->graph, (struct link){.field = catalog_text(builder->catalog, ""),
                                                  .static_field = g_memdup2(&field, sizeof field)});
}

static guint32 root_number(struct graph_builder *builder, struct heap_root root)
{
    intern_names(builder, &root);
    gpointer number;
    if (!g_hash_table_lookup_extended(builder->root_numbers, &root, NULL, &number)) {
        gpointer copy = g_memdup2(&root, sizeof root);
        number = GUINT_TO_POINTER(builder->graph->roots->len);
        g_ptr_array_add(builder->graph->roots, copy);
        g_hash_table_insert(builder->root_numbers, copy, number);
    }
    return GPOINTER_TO_UINT(number);
}

void graph_builder_root(struct graph_builder *builder, struct heap_root root, guint64 object)
{
    struct late_edge edge = {
        .root = root_number(builder, root), .link = UNNAMED_LINK, .target_address = object};
    g_array_append_val(builder->late_edges, edge);
}

gboolean graph_builder_object(struct graph_builder *builder, guint64 address,
                              const struct symbol *class, guint64 size, const struct stack *origin)
{
    struct heap_graph *graph = builder->graph;
    if (graph->object_count == GRAPH_SIZE_LIMIT)
        return FALSE;
    guint32 object = graph->object_count++;
    if (object == builder->object_capacity) {
        gsize capacity = 2 * (gsize)object + INITIAL_CAPACITY;
        builder->object_capacity = capacity;
        builder->addresses = g_renew(guint64, builder->addresses, capacity);
        graph->classes = g_renew(guint32, graph->classes, capacity);
        graph->sizes = g_renew(guint32, graph->sizes, capacity);
        graph->first_edge = g_renew(guint32, graph->first_edge, capacity);
        if (graph->origins)
            graph->origins = g_renew(guint32, graph->origins, capacity);
    }
    if (origin && !graph->origins)
        graph->origins = g_new0(guint32, builder->object_capacity);
    if (graph->origins)
        graph->origins[object] = origin ? origin->index + 1 : 0;
    builder->addresses[object] = address;
    graph->classes[object] = class->index;
    guint64 units = size / GRAPH_SIZE_UNIT;
    if (size % GRAPH_SIZE_UNIT > 0)
        units++;
    graph->sizes[object] = (guint32)MIN(units, G_MAXUINT32);
    graph->first_edge[object] = builder->edge_count;
    return TRUE;
}

gboolean graph_builder_reference(struct graph_builder *builder, guint32 link, guint64 target)
{
    if (builder->edge_count == GRAPH_SIZE_LIMIT || builder->graph->object_count == 0)
        return FALSE;
    guint32 edge = builder->edge_count++;
    if (edge == builder->edge_capacity) {
        builder->edge_capacity = 2 * (gsize)edge + INITIAL_CAPACITY;
        builder->target_addresses =
            g_renew(guint64, builder->target_addresses, builder->edge_capacity);
        builder->graph->edge_links =
            g_renew(guint32, builder->graph->edge_links, builder->edge_capacity);
    }
    builder->target_addresses[edge] = target;
    builder->graph->edge_links[edge] = link;
    return TRUE;
}

/* The entries of one table come together, and share the link that the first one adds. */
static guint32 link_of_last_table(struct graph_builder *builder)
{
    GArray *tables = builder->table_links;
    guint32 entries = builder->graph->object_count - 1;
    if (tables->len == 0 ||
        g_array_index(tables, struct table_link, tables->len - 1).entries != entries) {
        struct link link = {.field = catalog_text(builder->catalog, "")};
        g_array_append_vals(tables, &(struct table_link){entries, add_link(builder->graph, link)},
                            1);
    }
    return g_array_index(tables, struct table_link, tables->len - 1).link;
}

void graph_builder_entry(struct graph_builder *builder, guint64 key, guint64 value,
                         gboolean in_table)
{
    if (builder->graph->object_count == 0)
        return;
    guint32 link =
        in_table ? link_of_last_table(builder) : graph_builder_link(builder, "(dependent handle)");
    struct late_edge edge = {
        .root = NO_ROOT, .link = link, .key_address = key, .target_address = value};
    g_array_append_val(builder->late_edges, edge);
}

DEFINE_ORDER(compare_sources, late_edge, source, ASCENDING)

static void resolve_late_edges(GArray *edges, const struct address_index *index)
{
    for (guint i = 0; i < edges->len; i++) {
        struct late_edge *edge = &g_array_index(edges, struct late_edge, i);
        edge->source = edge->root == NO_ROOT ? address_index_find(index, edge->key_address)
                                             : index->graph->object_count + edge->root;
        edge->target = address_index_find(index, edge->target_address);
    }
    g_array_sort(edges, compare_sources);
}

/* Appends an edge and advances COUNT, unless TARGET is NO_NODE. */
static inline void add_edge(struct heap_graph *graph, guint32 *count, guint32 target, guint32 link)
{
    graph->targets[*count] = target;
    graph->edge_links[*count] = link;
    if (target != NO_NODE)
        ++*count;
}

/* Turns the addresses of all edges into nodes, merges the late edges in, and returns the number of
 * edges. It leaves room for the edges of the last root and the top, which are added later. */
static guint32 resolve_edges(struct graph_builder *builder)
{
    struct heap_graph *graph = builder->graph;
    struct address_index index = address_index_new(graph, builder->addresses);
    const GArray *late = builder->late_edges;
    resolve_late_edges(builder->late_edges, &index);

    gsize room = (gsize)builder->edge_count + late->len + graph->top + 1;
    g_autofree guint32 *reported_links = graph->edge_links;
    graph->targets = g_new(guint32, room);
    graph->edge_links = g_new(guint32, room);
    graph->first_edge = g_renew(guint32, graph->first_edge, (gsize)graph->top + 2);
    for (guint32 node = graph->object_count; node <= graph->top + 1; node++)
        graph->first_edge[node] = builder->edge_count;

    guint32 count = 0;
    guint next = 0;
    for (guint32 node = 0; node <= graph->top; node++) {
        guint32 reported = graph->first_edge[node];
        graph->first_edge[node] = count;
        for (; reported < graph->first_edge[node + 1]; reported++)
            add_edge(graph, &count, address_index_find(&index, builder->target_addresses[reported]),
                     reported_links[reported]);
        for (; next < late->len && g_array_index(late, struct late_edge, next).source == node;
             next++) {
            const struct late_edge *edge = &g_array_index(late, struct late_edge, next);
            add_edge(graph, &count, edge->target, edge->link);
        }
    }
    address_index_clear(&index);
    return count;
}

/* Gives the last root an edge to each object that SEARCH has not reached. Objects that nothing
 * refers to are attached first, so that the objects they hold are reached through them. What
 * remains after that is in cycles. */
static void attach_unreachable_objects(struct heap_graph *graph, struct search *search,
                                       guint32 *count)
{
    if (search->reached == graph->top)
        return;
    g_autofree guint8 *is_held = g_new0(guint8, (gsize)graph->top);
    for (guint32 edge = 0; edge < *count; edge++)
        is_held[graph->targets[edge]] = TRUE;
    for (int held = FALSE; held <= TRUE; held++) {
        for (guint32 object = 0; object < graph->object_count; object++) {
            if (is_held[object] != held || search->parents[object] != NO_NODE)
                continue;
            add_edge(graph, count, object, UNNAMED_LINK);
            search_from(search, graph, object);
            search_run(search, graph);
        }
    }
}

/* Describes the weak table whose array of entries is the object ENTRIES. */
static struct weak_table describe_table(const struct heap_graph *graph, const struct search *search,
                                        guint32 entries)
{
    guint32 table = search->parents[entries];
    if (table >= graph->object_count)
        return (struct weak_table){.class = graph_class(graph, entries)};
    /* On .NET the table holds its entries through a container. */
    if (search->parents[table] < graph->object_count &&
        g_str_equal(graph_link(graph, search->edges[table])->field, "_container"))
        table = search->parents[table];
    guint32 holder = search->parents[table];
    if (holder >= graph->object_count)
        return (struct weak_table){graph_class(graph, table), graph_root(graph, holder), NULL,
                                   NULL};
    return (struct weak_table){graph_class(graph, table), NULL, graph_class(graph, holder),
                               graph_link(graph, search->edges[table])};
}

struct heap_graph *graph_builder_finish(struct graph_builder *builder)
{
    struct heap_graph *graph = builder->graph;
    struct heap_root root_of_unreachable = {ROOT_RUNTIME, NULL, "",
                                            "a root that it did not report"};
    g_ptr_array_add(graph->roots, g_memdup2(&root_of_unreachable, sizeof root_of_unreachable));
    graph->top = graph->object_count + graph->roots->len;
    guint32 count = resolve_edges(builder);
    g_autoptr(GArray) tables = g_array_ref(builder->table_links);
    builder->graph = NULL;
    graph_builder_free(builder);

    struct search search = search_new(graph);
    for (guint32 root = graph->object_count; root < graph->top; root++)
        search_from(&search, graph, root);
    search_run(&search, graph);
    attach_unreachable_objects(graph, &search, &count);
    for (guint i = 0; i < tables->len; i++) {
        const struct table_link *table = &g_array_index(tables, struct table_link, i);
        g_array_index(graph->links, struct link, table->link).table =
            describe_table(graph, &search, table->entries);
    }
    search_clear(&search);

    graph->first_edge[graph->top] = count;
    for (guint32 root = graph->object_count; root < graph->top; root++)
        add_edge(graph, &count, root, UNNAMED_LINK);
    graph->first_edge[graph->top + 1] = count;
    return graph;
}
