#include "decoder/heap/shapes.h"

struct shape {
    struct shape *parent; /* null at a root */
    const struct link *link;
    const struct symbol *class;
    const struct heap_root *root;

    GPtrArray *list_links; /* those by which its objects hold each other */
    guint32 list_length;
    const struct shape *ring_end; /* a shape beneath it that leads back here */
    guint32 ring_turns;

    guint64 count;
    guint64 bytes;
};

/* From the shape PARENT, by LINK, to an object of CLASS. */
struct turn {
    const struct shape *parent;
    const struct link *link;
    const struct symbol *class;
    struct shape *to;
};

/* Where a node's path ends. */
struct place {
    struct shape *shape;
    guint32 links; /* along the list that it is in */
    guint32 turns; /* round rings */
};

struct shapes {
    GPtrArray *all;
    GHashTable *turns;
};

static guint hash_turn(gconstpointer key)
{
    const struct turn *turn = key;
    return hash_pointers(turn->parent, turn->link, turn->class);
}

static gboolean turns_equal(gconstpointer a, gconstpointer b)
{
    const struct turn *first = a;
    const struct turn *second = b;
    return first->parent == second->parent && first->link == second->link &&
           first->class == second->class;
}

static void free_shape(gpointer data)
{
    struct shape *shape = data;
    g_clear_pointer(&shape->list_links, g_ptr_array_unref);
    g_free(shape);
}

static struct shape *add_shape(struct shapes *shapes, struct shape shape)
{
    struct shape *copy = g_memdup2(&shape, sizeof shape);
    g_ptr_array_add(shapes->all, copy);
    return copy;
}

static struct shape *take_turn(struct shapes *shapes, struct shape *parent, const struct link *link,
                               const struct symbol *class)
{
    struct turn key = {parent, link, class, parent};
    const struct turn *known = g_hash_table_lookup(shapes->turns, &key);
    if (known)
        return known->to;
    while (key.to->parent && (key.to->link != link || key.to->class != class ||
                              key.to->parent->class != parent->class))
        key.to = key.to->parent;
    if (!key.to->parent)
        key.to = add_shape(
            shapes,
            (struct shape){.parent = parent, .link = link, .class = class, .root = parent->root});
    g_hash_table_add(shapes->turns, g_memdup2(&key, sizeof key));
    return key.to;
}

static struct place follow(struct shapes *shapes, struct place from, const struct link *link,
                           const struct symbol *class)
{
    struct shape *shape = from.shape;
    if (class == shape->class && link->table == NO_NODE) {
        shape->list_links = shape->list_links ? shape->list_links : g_ptr_array_new();
        if (!g_ptr_array_find(shape->list_links, link, NULL))
            g_ptr_array_add(shape->list_links, (gpointer)link);
        shape->list_length = MAX(shape->list_length, from.links + 2);
        return (struct place){shape, from.links + 1, from.turns};
    }
    struct shape *next = take_turn(shapes, shape, link, class);
    if (next->parent == shape)
        return (struct place){next, 0, from.turns};
    if (from.turns + 1 > next->ring_turns) {
        next->ring_turns = from.turns + 1;
        next->ring_end = shape;
    }
    return (struct place){next, 0, from.turns + 1};
}

static void mark_repeat(struct path *path, guint span, guint64 length)
{
    struct step *last = &g_array_index(path->steps, struct step, path->steps->len - 1);
    last->span = span;
    last->length = length;
}

static void add_list_step(struct path *path, const struct shape *shape)
{
    GString *fields = g_string_new(NULL);
    for (guint i = 0; i < shape->list_links->len; i++)
        g_string_append_printf(
            fields, "%s%s", i ? "|" : "",
            ((const struct link *)g_ptr_array_index(shape->list_links, i))->field);
    struct step step = {shape->class, g_string_free(fields, FALSE), NULL, shape->list_length, 1};
    g_array_append_val(path->steps, step);
}

/* From LAST up to the shape beneath BEFORE. */
static GPtrArray *chain_of(const struct shape *last, const struct shape *before)
{
    GPtrArray *chain = g_ptr_array_new();
    for (; last != before && last->parent; last = last->parent)
        g_ptr_array_add(chain, (gpointer)last);
    return chain;
}

static void add_ring_steps(struct path *path, const struct shape *start)
{
    g_autoptr(GPtrArray) ring = chain_of(start->ring_end, start->parent);
    for (guint i = ring->len; i-- > 0;) {
        const struct shape *next = i > 0 ? g_ptr_array_index(ring, i - 1) : start;
        path_add_step(path, ((const struct shape *)g_ptr_array_index(ring, i))->class, next->link);
    }
    mark_repeat(path, ring->len, start->ring_turns);
}

/* A weak table is known by what holds it. Several may still share a key. */
static void append_link_key(GString *key, const struct heap_graph *graph, const struct link *link)
{
    guint32 holder = link->table_holders[1];
    const struct heap_root *root = holder == NO_NODE ? NULL : graph_root(graph, holder);
    g_string_append_printf(key, " %p", link->table == NO_NODE ? (const void *)link->field : NULL);
    if (root)
        g_string_append_printf(key, " %p %p", (const void *)root->owner, (const void *)root->name);
    else if (holder != NO_NODE)
        g_string_append_printf(key, " %u %p", graph->classes[holder],
                               (const void *)link->table_field);
}

static struct path *path_of(const struct heap_graph *graph, const struct shape *last)
{
    const struct heap_root *root = last->root;
    struct path *path = path_new(graph, root);
    path->count = last->count;
    path->bytes = last->bytes;
    GString *key = g_string_new(NULL); /* the catalog's texts and symbols are equal by address */
    g_string_printf(key, "%d %p %p %p", root->kind, (const void *)root->thread,
                    (const void *)root->owner, (const void *)root->name);

    g_autoptr(GPtrArray) chain = chain_of(last, NULL);
    for (guint i = chain->len; i-- > 0;) {
        const struct shape *shape = g_ptr_array_index(chain, i);
        if (shape->ring_end)
            add_ring_steps(path, shape);
        if (shape->list_links)
            add_list_step(path, shape);
        path_add_step(path, shape->class,
                      i > 0 ? ((const struct shape *)g_ptr_array_index(chain, i - 1))->link : NULL);
        append_link_key(key, graph, shape->link);
        g_string_append_printf(key, " %u", shape->class->index);
    }
    path->shape = g_string_free(key, FALSE);
    return path;
}

static struct search search_by_lastingness(const struct heap_graph *graph, unsigned kinds)
{
    static const unsigned turns[] = {ROOT_BIT(STATIC) | ROOT_BIT(THREAD_STATIC) | ROOT_BIT(HANDLE),
                                     ROOT_BIT(STACK), ROOT_BIT(FINALIZER_QUEUE), ROOT_BIT(RUNTIME)};
    struct search search = search_new(graph);
    for (gsize turn = 0; turn < G_N_ELEMENTS(turns); turn++) {
        for (guint32 node = graph->object_count; node < graph->top; node++)
            if (kinds & turns[turn] & 1U << graph_root(graph, node)->kind)
                search_from(&search, graph, node);
        search_run(&search, graph);
    }
    return search;
}

/* Returns, by node, whether it is on the path to a wanted one. */
static guint8 *mark_paths(const struct heap_graph *graph, const struct search *search,
                          node_weigher *weigh, gconstpointer data)
{
    guint8 *on_path = g_new0(guint8, (gsize)graph->top + 1);
    for (guint32 object = 0; object < graph->object_count; object++)
        on_path[object] = weigh(graph, object, data).count > 0;
    for (guint32 i = search->reached; i-- > 0;)
        if (on_path[search->order[i]])
            on_path[search->parents[search->order[i]]] = TRUE;
    return on_path;
}

GPtrArray *group_by_shape(const struct heap_graph *graph, unsigned kinds, node_weigher *weigh,
                          gconstpointer data)
{
    struct search search = search_by_lastingness(graph, kinds);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_shape);
    g_autoptr(GHashTable) turns = g_hash_table_new_full(hash_turn, turns_equal, g_free, NULL);
    struct shapes shapes = {all, turns};
    g_autofree guint8 *on_path = mark_paths(graph, &search, weigh, data);
    g_autofree struct place *places = g_new0(struct place, (gsize)graph->top + 1);
    for (guint32 i = 0; i < search.reached; i++) {
        guint32 node = search.order[i];
        if (!on_path[node])
            continue;
        if (node >= graph->object_count) {
            places[node].shape =
                add_shape(&shapes, (struct shape){.root = graph_root(graph, node)});
            continue;
        }
        places[node] = follow(&shapes, places[search.parents[node]],
                              graph_link(graph, search.edges[node]), graph_class(graph, node));
        struct weight weight = weigh(graph, node, data);
        places[node].shape->count += weight.count;
        places[node].shape->bytes += weight.bytes;
    }
    search_clear(&search);

    GPtrArray *paths = path_array_new();
    for (guint i = 0; i < all->len; i++)
        if (((const struct shape *)g_ptr_array_index(all, i))->count > 0)
            g_ptr_array_add(paths, path_of(graph, g_ptr_array_index(all, i)));
    sort_paths(paths);
    return paths;
}
