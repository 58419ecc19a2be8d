#include "decoder/heap/groups.h"

#include "decoder/heap/folds.h"

/* Flags for each node. */
enum {
    IS_WANTED = 1,
    HEADS_LIST = 2,
};

struct group {
    struct weight weight;
    GArray *stretches; /* the numbers of its routes' last stretches; null if it has no fold */
    gboolean has_head; /* the first object of a list counts in it */
};

struct groups {
    struct routes routes;
    guint8 *flags;
    GArray *by_shape; /* struct group */
};

static void clear_group(gpointer group)
{
    g_clear_pointer(&((struct group *)group)->stretches, g_array_unref);
}

/* Marks each wanted object that holds the second object of a list, if that is wanted too. */
static void mark_heads(struct groups *groups)
{
    const struct routes *routes = &groups->routes;
    for (guint32 number = 1; number < routes->stretches->len; number++) {
        const struct stretch *stretch = routes_stretch(routes, number);
        if (stretch->length != 1 || !groups->flags[stretch->end])
            continue;
        guint32 head = routes->search.parents[stretch->end];
        if (groups->flags[head] &&
            shapes_at(routes->shapes, routes->by_node[stretch->end].shape)->kind == SHAPE_LIST)
            groups->flags[head] |= HEADS_LIST;
    }
}

guint32 groups_shape_of(const struct groups *groups, guint32 object)
{
    guint32 number = groups->flags[object] ? groups->routes.by_node[object].shape : 0;
    if (!(groups->flags[object] & HEADS_LIST))
        return number;
    const struct shape *head = shapes_at(groups->routes.shapes, number);
    return shapes_fold(groups->routes.shapes, SHAPE_LIST, head, head->class)->number;
}

static void add_stretch(struct group *group, guint32 stretch)
{
    if (!group->stretches)
        group->stretches = g_array_new(FALSE, FALSE, sizeof stretch);
    else if (g_array_index(group->stretches, guint32, group->stretches->len - 1) == stretch)
        return;
    g_array_append_val(group->stretches, stretch);
}

struct groups *groups_new(const struct heap_graph *graph, struct shapes *shapes, unsigned kinds,
                          node_weigher *weigh, gconstpointer data)
{
    struct groups *groups = g_new(struct groups, 1);
    groups->flags = g_new0(guint8, (gsize)graph->top + 1);
    for (guint32 object = 0; object < graph->object_count; object++)
        groups->flags[object] = weigh(graph, object, data).count > 0 ? IS_WANTED : 0;
    groups->routes = routes_new(graph, shapes, kinds, groups->flags);
    mark_heads(groups);

    groups->by_shape = g_array_new(FALSE, TRUE, sizeof(struct group));
    g_array_set_clear_func(groups->by_shape, clear_group);
    g_array_set_size(groups->by_shape, shapes->all->len);
    for (guint32 object = 0; object < graph->object_count; object++) {
        guint32 shape = groups_shape_of(groups, object);
        if (!shape)
            continue;
        struct group *group = &g_array_index(groups->by_shape, struct group, shape);
        struct weight weight = weigh(graph, object, data);
        group->weight.count += weight.count;
        group->weight.bytes += weight.bytes;
        if (groups->flags[object] & HEADS_LIST)
            group->has_head = TRUE;
        else if (groups->routes.by_node[object].stretch)
            add_stretch(group, groups->routes.by_node[object].stretch);
    }
    return groups;
}

void groups_free(struct groups *groups)
{
    routes_clear(&groups->routes);
    g_free(groups->flags);
    g_array_unref(groups->by_shape);
    g_free(groups);
}

struct weight groups_weight(const struct groups *groups, guint32 shape)
{
    return shape < groups->by_shape->len
               ? g_array_index(groups->by_shape, struct group, shape).weight
               : (struct weight){0};
}

/* Replaces each of the numbered STRETCHES with the one before it on its route. */
static void move_outwards(GArray *stretches, const struct routes *routes)
{
    guint32 *numbers = (guint32 *)(gpointer)stretches->data;
    guint kept = 0;
    for (guint i = 0; i < stretches->len; i++) {
        guint32 outer = routes_stretch(routes, numbers[i])->outer;
        if (kept == 0 || numbers[kept - 1] != outer)
            numbers[kept++] = outer;
    }
    g_array_set_size(stretches, kept);
}

static void reverse_steps(GArray *array)
{
    struct step *steps = (struct step *)(gpointer)array->data;
    for (guint low = 0, high = array->len - 1; low < high; low++, high--) {
        struct step step = steps[low];
        steps[low] = steps[high];
        steps[high] = step;
    }
}

/* Shapes and stretches are linked towards the root, so the steps are added from the last on. */
struct path *groups_path(const struct groups *groups, guint32 shape)
{
    const struct group *group = &g_array_index(groups->by_shape, struct group, shape);
    const struct shape *last = shapes_at(groups->routes.shapes, shape);
    struct path *path = path_new(last->root);
    path->count = group->weight.count;
    path->bytes = group->weight.bytes;
    g_autoptr(GArray) stretches = group->stretches ? g_array_copy(group->stretches) : NULL;
    path_add_step(path, last->class, NULL);
    for (const struct shape *part = last; part->parent->kind != SHAPE_ROOT; part = part->parent) {
        if (stretches && shape_is_fold(part)) {
            add_fold_backwards(path, &groups->routes, part, stretches,
                               part == last && group->has_head);
            move_outwards(stretches, &groups->routes);
        } else {
            path_add_step(path, part->hop->from, part->hop->link);
        }
    }
    reverse_steps(path->steps);
    return path;
}

GPtrArray *group_by_shape(const struct heap_graph *graph, unsigned kinds, node_weigher *weigh,
                          gconstpointer data)
{
    struct shapes *shapes = shapes_new();
    struct groups *groups = groups_new(graph, shapes, kinds, weigh, data);
    GPtrArray *paths = path_array_new();
    for (guint32 shape = 1; shape < shapes->all->len; shape++)
        if (groups_weight(groups, shape).count > 0)
            g_ptr_array_add(paths, groups_path(groups, shape));
    groups_free(groups);
    shapes_free(shapes);
    sort_paths(paths);
    return paths;
}
