#include "decoder/heap/shapes.h"

static guint hash_hop(gconstpointer key)
{
    const struct hop *hop = key;
    return hash_pointers(hop->from, link_name(hop->link), hop->to);
}

static gboolean hops_equal(gconstpointer a, gconstpointer b)
{
    const struct hop *first = a;
    const struct hop *second = b;
    return first->from == second->from && first->to == second->to &&
           links_equal(first->link, second->link);
}

static guint hash_child(gconstpointer key)
{
    const struct shape *shape = key;
    return hash_pointers(shape->parent, shape->hop ? (gconstpointer)shape->hop : shape->lap_end,
                         shape->class);
}

static gboolean children_equal(gconstpointer a, gconstpointer b)
{
    const struct shape *first = a;
    const struct shape *second = b;
    return first->kind == second->kind && first->parent == second->parent &&
           first->class == second->class && first->hop == second->hop &&
           first->lap_end == second->lap_end;
}

static guint hash_transition(gconstpointer key)
{
    const struct transition *transition = key;
    return hash_pointers(transition->from, link_name(transition->link), transition->class);
}

static gboolean transitions_equal(gconstpointer a, gconstpointer b)
{
    const struct transition *first = a;
    const struct transition *second = b;
    return first->from == second->from && first->class == second->class &&
           (first->link == second->link || links_equal(first->link, second->link));
}

static void free_shape(gpointer data)
{
    struct shape *shape = data;
    if (shape)
        g_slist_free(shape->sources);
    g_free(shape);
}

struct shapes *shapes_new(void)
{
    struct shapes *shapes = g_new(struct shapes, 1);
    *shapes = (struct shapes){
        .all = g_ptr_array_new_with_free_func(free_shape),
        .roots = g_hash_table_new(heap_root_hash, heap_roots_equal),
        .hops = g_hash_table_new_full(hash_hop, hops_equal, g_free, NULL),
        .children = g_hash_table_new(hash_child, children_equal),
        .transitions = g_hash_table_new_full(hash_transition, transitions_equal, g_free, NULL)};
    g_ptr_array_add(shapes->all, NULL);
    return shapes;
}

void shapes_free(struct shapes *shapes)
{
    g_hash_table_unref(shapes->transitions);
    g_hash_table_unref(shapes->children);
    g_hash_table_unref(shapes->hops);
    g_hash_table_unref(shapes->roots);
    g_ptr_array_unref(shapes->all);
    g_free(shapes);
}

static struct shape *add_shape(struct shapes *shapes, struct shape shape)
{
    shape.number = shapes->all->len;
    struct shape *copy = g_memdup2(&shape, sizeof shape);
    g_ptr_array_add(shapes->all, copy);
    return copy;
}

const struct shape *shapes_root(struct shapes *shapes, const struct heap_root *root)
{
    struct shape *shape = g_hash_table_lookup(shapes->roots, root);
    if (!shape) {
        shape = add_shape(shapes, (struct shape){.kind = SHAPE_ROOT, .root = root});
        g_hash_table_insert(shapes->roots, (gpointer)root, shape);
    }
    return shape;
}

/* Returns the one shape that equals CHILD in all the members that come before `root`. */
static const struct shape *intern_child(struct shapes *shapes, struct shape child)
{
    struct shape *shape = g_hash_table_lookup(shapes->children, &child);
    if (!shape) {
        child.root = child.parent->root;
        child.fold_count = child.parent->fold_count + (shape_is_fold(&child) ? 1 : 0);
        child.has_tangle = child.parent->has_tangle || child.kind == SHAPE_TANGLE;
        shape = add_shape(shapes, child);
        g_hash_table_add(shapes->children, shape);
    }
    return shape;
}

const struct shape *shapes_fold(struct shapes *shapes, enum shape_kind kind,
                                const struct shape *parent, const struct symbol *class)
{
    return intern_child(shapes, (struct shape){.kind = kind, .parent = parent, .class = class});
}

static const struct hop *intern_hop(struct shapes *shapes, struct hop hop)
{
    struct hop *known = g_hash_table_lookup(shapes->hops, &hop);
    if (!known) {
        known = g_memdup2(&hop, sizeof hop);
        g_hash_table_add(shapes->hops, known);
    }
    return known;
}

/* If all that lies between START and END is a fold of laps and then the hops of one more such lap,
 * returns that fold. Otherwise returns null. */
static const struct shape *laps_before_another(const struct shape *start, const struct shape *end)
{
    const struct shape *cycle = end;
    while (cycle->kind == SHAPE_HOP)
        cycle = cycle->parent;
    if (!cycle->lap_end || cycle->parent != start)
        return NULL;
    const struct shape *lap = cycle->lap_end;
    for (; lap != start && lap->hop == end->hop; lap = lap->parent)
        end = end->parent;
    return lap == start && end == cycle ? cycle : NULL;
}

static const struct shape *next_shape(struct shapes *shapes, const struct shape *from,
                                      const struct hop *hop)
{
    if (hop->from == hop->to && link_is_plain(hop->link))
        return from->kind == SHAPE_LIST || from->kind == SHAPE_TANGLE
                   ? from
                   : shapes_fold(shapes, SHAPE_LIST, from, hop->to);

    const struct shape *same = from;
    while (same && same->hop != hop)
        same = same->parent;
    if (!same)
        return intern_child(
            shapes,
            (struct shape){.kind = SHAPE_HOP, .parent = from, .class = hop->to, .hop = hop});
    if (same->fold_count == from->fold_count)
        return intern_child(
            shapes,
            (struct shape){.kind = SHAPE_LAP, .parent = same, .class = hop->to, .lap_end = from});
    const struct shape *laps = laps_before_another(same, from);
    if (!laps)
        return shapes_fold(shapes, SHAPE_TANGLE, same, hop->to);
    return intern_child(shapes, (struct shape){.kind = SHAPE_CYCLE,
                                               .parent = same,
                                               .class = hop->to,
                                               .lap_end = laps->lap_end});
}

const struct transition *shapes_find(struct shapes *shapes, const struct shape *from,
                                     const struct link *link, const struct symbol *class)
{
    struct transition key = {.from = from, .link = link, .class = class};
    const struct transition **recent = &shapes->recent[hash_transition(&key) % RECENT_TRANSITIONS];
    if (!*recent || !transitions_equal(*recent, &key))
        *recent = g_hash_table_lookup(shapes->transitions, &key);
    return *recent;
}

const struct transition *shapes_follow(struct shapes *shapes, const struct shape *from,
                                       const struct link *link, const struct symbol *class)
{
    const struct transition *known = shapes_find(shapes, from, link, class);
    if (known)
        return known;
    const struct hop *hop = intern_hop(shapes, (struct hop){from->class, link, class});
    guint32 number = next_shape(shapes, from, hop)->number;
    struct shape *to = g_ptr_array_index(shapes->all, number);
    to->sources = g_slist_prepend(to->sources, (gpointer)from);
    struct transition *transition = g_new(struct transition, 1);
    *transition = (struct transition){from, link, class, hop, to};
    g_hash_table_add(shapes->transitions, transition);
    return transition;
}
