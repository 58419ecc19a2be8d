#include "decoder/heap/folds.h"

#include <string.h>

enum {
    SPELLED_TANGLE_LIMIT = 12 /* hops */
};

static const struct stretch *stretch_at(const struct routes *routes, const GArray *stretches,
                                        guint index)
{
    return routes_stretch(routes, g_array_index(stretches, guint32, index));
}

static const struct link *link_to(const struct routes *routes, guint32 object)
{
    return graph_link(routes->graph, routes->search.edges[object]);
}

static gboolean have_same_hops(const struct routes *routes, const struct stretch *first,
                               const struct stretch *second)
{
    guint32 ends[] = {first->end, second->end};
    if (first->length != second->length)
        return FALSE;
    for (guint32 i = 0; i < first->length && ends[0] != ends[1]; i++) {
        if (routes->graph->classes[ends[0]] != routes->graph->classes[ends[1]] ||
            !links_equal(link_to(routes, ends[0]), link_to(routes, ends[1])))
            return FALSE;
        ends[0] = routes->search.parents[ends[0]];
        ends[1] = routes->search.parents[ends[1]];
    }
    return TRUE;
}

static gboolean are_alike(const struct routes *routes, const GArray *stretches)
{
    for (guint i = 1; i < stretches->len; i++)
        if (!have_same_hops(routes, stretch_at(routes, stretches, 0),
                            stretch_at(routes, stretches, i)))
            return FALSE;
    return TRUE;
}

/* Adds the last COUNT hops of the route to OBJECT. */
static void add_hops(struct path *path, const struct routes *routes, guint32 object, guint32 count)
{
    for (; count > 0; count--) {
        guint32 holder = routes->search.parents[object];
        path_add_step(path, graph_class(routes->graph, holder), link_to(routes, object));
        object = holder;
    }
}

/* The hops in one lap of a cycle. */
static guint32 lap_length(const struct shape *cycle)
{
    guint32 length = 1;
    for (const struct shape *shape = cycle->lap_end; shape != cycle->parent; shape = shape->parent)
        length++;
    return length;
}

static int compare_hops(gconstpointer a, gconstpointer b)
{
    const struct hop *first = *(const struct hop *const *)a;
    const struct hop *second = *(const struct hop *const *)b;
    return first->from == second->from ? strcmp(link_name(first->link), link_name(second->link))
                                       : symbol_compare(first->from, second->from);
}

/* Returns the hops that the stretches take, sorted by name. Hops that differ only in where they
 * lead are the same step of a path, so only one of those is kept. */
static GPtrArray *hops_taken(const struct routes *routes, const GArray *stretches)
{
    GPtrArray *hops = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* both sets and hops */
    for (guint i = 0; i < stretches->len; i++)
        for (const struct hop_set *set = stretch_at(routes, stretches, i)->hops;
             set && g_hash_table_add(seen, (gpointer)set); set = set->rest)
            if (g_hash_table_add(seen, (gpointer)set->hop))
                g_ptr_array_add(hops, (gpointer)set->hop);
    g_ptr_array_sort(hops, compare_hops);
    for (guint i = hops->len; i-- > 1;) {
        const struct hop *hop = g_ptr_array_index(hops, i);
        const struct hop *previous = g_ptr_array_index(hops, i - 1);
        if (hop->from == previous->from && links_equal(hop->link, previous->link))
            g_ptr_array_remove_index(hops, i);
    }
    return hops;
}

static void add_list(struct path *path, const struct symbol *class, const GPtrArray *hops)
{
    GString *fields = g_string_new(NULL);
    for (guint i = 0; i < hops->len; i++)
        g_string_append_printf(fields, "%s%s", i ? "|" : "",
                               ((const struct hop *)g_ptr_array_index(hops, i))->link->field);
    struct step step = {.class = class, .field = g_string_free(fields, FALSE)};
    g_array_append_val(path->steps, step);
}

/* Adds the steps that repeat in FOLD. */
static void add_repeated_steps(struct path *path, const struct routes *routes,
                               const struct shape *fold, const GArray *stretches)
{
    if (fold->lap_end) {
        add_hops(path, routes, stretch_at(routes, stretches, 0)->end, lap_length(fold));
        return;
    }
    g_autoptr(GPtrArray) hops = hops_taken(routes, stretches);
    if (fold->kind == SHAPE_LIST) {
        add_list(path, fold->class, hops);
        return;
    }
    for (guint i = hops->len; i-- > 0;) {
        const struct hop *hop = g_ptr_array_index(hops, i);
        path_add_step(path, hop->from, hop->link);
    }
}

void add_fold_backwards(struct path *path, const struct routes *routes, const struct shape *fold,
                        const GArray *stretches, gboolean has_head)
{
    guint32 longest = 0;
    for (guint i = 0; i < stretches->len; i++)
        longest = MAX(longest, stretch_at(routes, stretches, i)->length);
    guint32 lap = fold->lap_end ? lap_length(fold) : 1;
    guint32 spelled_limit = fold->kind == SHAPE_TANGLE ? SPELLED_TANGLE_LIMIT : lap;
    if (!has_head && longest <= spelled_limit && are_alike(routes, stretches)) {
        add_hops(path, routes, stretch_at(routes, stretches, 0)->end, longest);
        return;
    }

    guint start = path->steps->len;
    add_repeated_steps(path, routes, fold, stretches);
    struct step *last = &g_array_index(path->steps, struct step, start);
    last->span = path->steps->len - start;
    last->in_any_order = fold->kind == SHAPE_TANGLE;
    /* A list's length counts its objects, of which it has one more than hops. */
    last->length = last->span == 1 && !last->in_any_order ? longest + 1 : longest / lap;
}
