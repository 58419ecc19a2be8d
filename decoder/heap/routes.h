/* The route of an object is the one path by which it is counted: the shortest from the
 * longest-lived kind of root that reaches it. Otherwise a stale word on a conservatively scanned
 * stack could hide the static field that really keeps the object alive.
 *
 * A route is stored as its shape, and what it did inside each of that shape's folds. */
#ifndef DECODER_HEAP_ROUTES_H
#define DECODER_HEAP_ROUTES_H

#include "decoder/heap/shapes.h"

#define ROOT_BIT(kind) (1U << ROOT_##kind)
#define ALL_ROOTS ((1U << ROOT_KIND_COUNT) - 1)

/* A set of hops. It never changes, so a larger set shares all of a smaller one. */
struct hop_set {
    const struct hop *hop;
    const struct hop_set *rest;
};

/* The part of a route that one fold stands for. */
struct stretch {
    guint32 outer;  /* the number of the route's previous stretch, or 0 */
    guint32 end;    /* the object at which it ends */
    guint32 length; /* in hops */
    const struct hop_set *hops;
};

struct route {
    guint32 shape;   /* its number, or 0 if the node is not on the way to a wanted object */
    guint32 stretch; /* the number of the last one, or 0 */
};

struct routes {
    const struct heap_graph *graph;
    struct shapes *shapes;
    struct search search;
    struct route *by_node;
    GArray *stretches; /* by number; entry 0 is not used */
    GPtrArray *sets;
};

/* Finds the routes to the nodes that have a flag in WANTED. KINDS has a ROOT_BIT() for each kind of
 * root to start from. */
struct routes routes_new(const struct heap_graph *graph, struct shapes *shapes, unsigned kinds,
                         const guint8 *wanted);
void routes_clear(struct routes *routes);

static inline const struct stretch *routes_stretch(const struct routes *routes, guint32 number)
{
    return &g_array_index(routes->stretches, struct stretch, number);
}

#endif
