/* Groups the shortest paths to objects by their shape, which is the sequence of classes and fields
 * on them. An object that is held by one of its own class keeps its holder's shape, so a linked
 * list is one step. A path that repeats an earlier step goes back to the shape of that step, so
 * cycles through several classes are folded too. */
#ifndef DECODER_HEAP_SHAPES_H
#define DECODER_HEAP_SHAPES_H

#include "decoder/heap/path.h"

/* What an object adds to the totals of its path. A count of 0 means that it is not wanted. */
struct weight {
    guint64 count;
    guint64 bytes;
};
typedef struct weight node_weigher(const struct heap_graph *graph, guint32 node,
                                   gconstpointer data);

#define ROOT_BIT(kind) (1U << ROOT_##kind)
#define ALL_ROOTS ((1U << ROOT_KIND_COUNT) - 1)

/* Returns the paths to the wanted objects, heaviest first. KINDS has a ROOT_BIT() for each kind of
 * root to start from. Each object counts in one path: the shortest from the longest-lived kind of
 * root that reaches it. Otherwise a stale word on a conservatively scanned stack could hide the
 * static field that really keeps the object alive. */
GPtrArray *group_by_shape(const struct heap_graph *graph, unsigned kinds, node_weigher *weigh,
                          gconstpointer data);

#endif
