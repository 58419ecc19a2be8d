#include "decoder/heap/routes.h"

static gboolean set_contains(const struct hop_set *set, const struct hop *hop)
{
    while (set && set->hop != hop)
        set = set->rest;
    return set != NULL;
}

static void add_to_set(struct routes *routes, const struct hop_set **set, const struct hop *hop)
{
    if (set_contains(*set, hop))
        return;
    struct hop_set *larger = g_new(struct hop_set, 1);
    *larger = (struct hop_set){hop, *set};
    g_ptr_array_add(routes->sets, larger);
    *set = larger;
}

/* Returns the outermost tangle in which the route FROM has taken HOP already, or null. */
static const struct shape *tangle_with(const struct routes *routes, struct route from,
                                       const struct hop *hop)
{
    const struct shape *found = NULL;
    for (const struct shape *shape = shapes_at(routes->shapes, from.shape); shape->has_tangle;
         shape = shape->parent) {
        if (!shape_is_fold(shape))
            continue;
        const struct stretch *stretch = routes_stretch(routes, from.stretch);
        if (shape->kind == SHAPE_TANGLE && set_contains(stretch->hops, hop))
            found = shape;
        from.stretch = stretch->outer;
    }
    return found;
}

/* Returns one stretch for all of the route FROM that comes after the shape START. */
static struct stretch join_stretches(struct routes *routes, struct route from,
                                     const struct shape *start)
{
    const struct shape *shape = shapes_at(routes->shapes, from.shape);
    /* The outermost set is usually the largest, so the others are added to it. */
    struct stretch joined = {.outer = from.stretch};
    for (guint32 folds = shape->fold_count; folds > start->fold_count; folds--) {
        joined.hops = routes_stretch(routes, joined.outer)->hops;
        joined.outer = routes_stretch(routes, joined.outer)->outer;
    }
    for (; shape != start; shape = shape->parent) {
        if (!shape_is_fold(shape)) {
            joined.length++;
            add_to_set(routes, &joined.hops, shape->hop);
            continue;
        }
        const struct stretch *inner = routes_stretch(routes, from.stretch);
        joined.length += inner->length;
        from.stretch = inner->outer;
        for (const struct hop_set *set = inner->hops; set && from.stretch != joined.outer;
             set = set->rest)
            add_to_set(routes, &joined.hops, set->hop);
    }
    return joined;
}

/* A route stays in a tangle for as long as it takes hops that it has taken there. Otherwise nearly
 * every node of an irregular tree would have a shape of its own. */
static struct route extend_route(struct routes *routes, struct route from, guint32 object)
{
    const struct transition *transition =
        shapes_follow(routes->shapes, shapes_at(routes->shapes, from.shape),
                      graph_link(routes->graph, routes->search.edges[object]),
                      graph_class(routes->graph, object));
    const struct shape *tangle = tangle_with(routes, from, transition->hop);
    const struct shape *shape =
        tangle ? shapes_fold(routes->shapes, SHAPE_TANGLE, tangle->parent, transition->class)
               : transition->to;
    if (!shape_is_fold(shape))
        return (struct route){shape->number, from.stretch};

    struct stretch stretch = join_stretches(routes, from, shape->parent);
    stretch.end = object;
    stretch.length++;
    add_to_set(routes, &stretch.hops, transition->hop);
    g_array_append_val(routes->stretches, stretch);
    return (struct route){shape->number, routes->stretches->len - 1};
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

/* Returns a flag for each node, which is set if it is on the route to a wanted object. */
static guint8 *mark_routes(const struct heap_graph *graph, const struct search *search,
                           const guint8 *wanted)
{
    guint8 *on_route = g_memdup2(wanted, (gsize)graph->top + 1);
    for (guint32 i = search->reached; i-- > 0;)
        if (on_route[search->order[i]])
            on_route[search->parents[search->order[i]]] = TRUE;
    return on_route;
}

struct routes routes_new(const struct heap_graph *graph, struct shapes *shapes, unsigned kinds,
                         const guint8 *wanted)
{
    struct routes routes = {.graph = graph,
                            .shapes = shapes,
                            .search = search_lasting_roots_first(graph, kinds),
                            .by_node = g_new0(struct route, (gsize)graph->top + 1),
                            .stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch)),
                            .sets = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_size(routes.stretches, 1);
    g_autofree guint8 *on_route = mark_routes(graph, &routes.search, wanted);
    for (guint32 i = 0; i < routes.search.reached; i++) {
        guint32 node = routes.search.order[i];
        if (!on_route[node])
            continue;
        routes.by_node[node] =
            node < graph->object_count
                ? extend_route(&routes, routes.by_node[routes.search.parents[node]], node)
                : (struct route){.shape = shapes_root(shapes, graph_root(graph, node))->number};
    }
    g_clear_pointer(&routes.search.order, g_free);
    return routes;
}

void routes_clear(struct routes *routes)
{
    search_clear(&routes->search);
    g_free(routes->by_node);
    g_array_unref(routes->stretches);
    g_ptr_array_unref(routes->sets);
}
