#include "decoder/heap/shapes.h"

/* The last step of a shape. Shapes form a tree under each root. */
struct shape {
    struct shape *parent; /* null at a root */
    const struct link *link;
    const struct symbol *class;
    const struct heap_root *root;

    GPtrArray *list_links;         /* the links by which its objects hold each other, or null */
    guint32 list_length;           /* of the longest such list */
    const struct shape *cycle_end; /* a descendant that leads back to this shape, or null */
    guint32 cycle_repeats;         /* the most times that a path has gone round */

    guint64 count;
    guint64 bytes;
};

/* A cached result of next_shape(). */
struct transition {
    const struct shape *parent;
    const struct link *link;
    const struct symbol *class;
    struct shape *to;
};

/* Where the path to one node ends. */
struct position {
    struct shape *shape;
    guint32 links;  /* how many links it has followed in its current list */
    guint32 cycles; /* how often it has gone back to an earlier shape */
};

struct shapes {
    GPtrArray *all;
    GHashTable *transitions;
};

static guint hash_transition(gconstpointer key)
{
    const struct transition *transition = key;
    return hash_pointers(transition->parent, transition->link, transition->class);
}

static gboolean transitions_equal(gconstpointer a, gconstpointer b)
{
    const struct transition *first = a;
    const struct transition *second = b;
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

/* Returns PARENT or the nearest of its ancestors that was reached by the same step, which is from
 * an object of PARENT's class, by LINK, to an object of CLASS. Returns null if there is none. */
static struct shape *find_same_step(struct shape *parent, const struct link *link,
                                    const struct symbol *class)
{
    for (struct shape *shape = parent; shape->parent; shape = shape->parent)
        if (shape->link == link && shape->class == class && shape->parent->class == parent->class)
            return shape;
    return NULL;
}

/* Returns the shape that follows PARENT when LINK leads to an object of CLASS. */
static struct shape *next_shape(struct shapes *shapes, struct shape *parent,
                                const struct link *link, const struct symbol *class)
{
    struct transition key = {parent, link, class, NULL};
    const struct transition *known = g_hash_table_lookup(shapes->transitions, &key);
    if (known)
        return known->to;
    key.to = find_same_step(parent, link, class);
    if (!key.to)
        key.to = add_shape(
            shapes,
            (struct shape){.parent = parent, .link = link, .class = class, .root = parent->root});
    g_hash_table_add(shapes->transitions, g_memdup2(&key, sizeof key));
    return key.to;
}

static struct position follow_edge(struct shapes *shapes, struct position from,
                                   const struct link *link, const struct symbol *class)
{
    struct shape *shape = from.shape;
    if (class == shape->class && link->table == NO_NODE) {
        if (!shape->list_links)
            shape->list_links = g_ptr_array_new();
        if (!g_ptr_array_find(shape->list_links, link, NULL))
            g_ptr_array_add(shape->list_links, (gpointer)link);
        guint32 links = from.links + 1;
        shape->list_length = MAX(shape->list_length, links + 1);
        return (struct position){shape, links, from.cycles};
    }
    struct shape *next = next_shape(shapes, shape, link, class);
    if (next->parent == shape)
        return (struct position){next, 0, from.cycles};
    guint32 cycles = from.cycles + 1;
    if (cycles > next->cycle_repeats) {
        next->cycle_repeats = cycles;
        next->cycle_end = shape;
    }
    return (struct position){next, 0, cycles};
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
    struct step step = {.class = shape->class,
                        .field = g_string_free(fields, FALSE),
                        .length = shape->list_length,
                        .span = 1};
    g_array_append_val(path->steps, step);
}

/* Returns LAST and its ancestors, in that order, up to but not including BEFORE or the root. */
static GPtrArray *chain_of(const struct shape *last, const struct shape *before)
{
    GPtrArray *chain = g_ptr_array_new();
    for (; last != before && last->parent; last = last->parent)
        g_ptr_array_add(chain, (gpointer)last);
    return chain;
}

static void add_cycle_steps(struct path *path, const struct shape *start)
{
    g_autoptr(GPtrArray) cycle = chain_of(start->cycle_end, start->parent);
    for (guint i = cycle->len; i-- > 0;) {
        const struct shape *next = i > 0 ? g_ptr_array_index(cycle, i - 1) : start;
        path_add_step(path, ((const struct shape *)g_ptr_array_index(cycle, i))->class, next->link);
    }
    mark_repeat(path, cycle->len, start->cycle_repeats);
}

/* Appends what identifies LINK in any shot. A weak table is identified by what holds it, so several
 * tables may get the same key. */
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
    /* The catalog stores each string once, so addresses can stand for strings in the key. */
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d %p %p %p", root->kind, (const void *)root->thread,
                    (const void *)root->owner, (const void *)root->name);

    g_autoptr(GPtrArray) chain = chain_of(last, NULL);
    for (guint i = chain->len; i-- > 0;) {
        const struct shape *shape = g_ptr_array_index(chain, i);
        if (shape->cycle_end)
            add_cycle_steps(path, shape);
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

/* Searches from the roots of the given KINDS, in rounds that start with the longest-lived kinds. */
static struct search search_lasting_roots_first(const struct heap_graph *graph, unsigned kinds)
{
    static const unsigned rounds[] = {ROOT_BIT(STATIC) | ROOT_BIT(THREAD_STATIC) | ROOT_BIT(HANDLE),
                                      ROOT_BIT(STACK), ROOT_BIT(FINALIZER_QUEUE),
                                      ROOT_BIT(RUNTIME)};
    struct search search = search_new(graph);
    for (gsize round = 0; round < G_N_ELEMENTS(rounds); round++) {
        unsigned round_kinds = kinds & rounds[round];
        for (guint32 node = graph->object_count; node < graph->top; node++)
            if (round_kinds & (1U << graph_root(graph, node)->kind))
                search_from(&search, graph, node);
        search_run(&search, graph);
    }
    return search;
}

/* Returns a flag for each node, which is set if it is on the path to a wanted object. */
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
    struct search search = search_lasting_roots_first(graph, kinds);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_shape);
    g_autoptr(GHashTable) transitions =
        g_hash_table_new_full(hash_transition, transitions_equal, g_free, NULL);
    struct shapes shapes = {all, transitions};
    g_autofree guint8 *on_path = mark_paths(graph, &search, weigh, data);
    g_autofree struct position *positions = g_new0(struct position, (gsize)graph->top + 1);
    for (guint32 i = 0; i < search.reached; i++) {
        guint32 node = search.order[i];
        if (!on_path[node])
            continue;
        if (node >= graph->object_count) {
            positions[node].shape =
                add_shape(&shapes, (struct shape){.root = graph_root(graph, node)});
            continue;
        }
        positions[node] =
            follow_edge(&shapes, positions[search.parents[node]],
                        graph_link(graph, search.edges[node]), graph_class(graph, node));
        struct weight weight = weigh(graph, node, data);
        positions[node].shape->count += weight.count;
        positions[node].shape->bytes += weight.bytes;
    }
    search_clear(&search);

    GPtrArray *paths = path_array_new();
    for (guint i = 0; i < all->len; i++)
        if (((const struct shape *)g_ptr_array_index(all, i))->count > 0)
            g_ptr_array_add(paths, path_of(graph, g_ptr_array_index(all, i)));
    sort_paths(paths);
    return paths;
}
