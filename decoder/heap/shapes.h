/* Groups the shortest paths to objects by their classes and fields.
 *
 * An object that one of its own class holds keeps that one's shape, so a list is one step. A path
 * that takes a step a second time goes back to where it first did, so longer rings fold too. */
#ifndef DECODER_HEAP_SHAPES_H
#define DECODER_HEAP_SHAPES_H

#include "decoder/heap/path.h"

/* What a node adds to its path; a count of 0 for one that is not wanted. */
struct weight {
    guint64 count;
    guint64 bytes;
};
typedef struct weight node_weigher(const struct heap_graph *graph, guint32 node,
                                   gconstpointer data);

#define ROOT_BIT(kind) (1U << ROOT_##kind)
#define ALL_ROOTS ((1U << ROOT_KIND_COUNT) - 1)

/* Returns the paths from those kinds of root to the wanted objects, heaviest first.
 *
 * Each object counts in one: its shortest from the most lasting roots that reach it. A stack is
 * scanned conservatively, and would otherwise hide the field that will still hold the object
 * tomorrow. */
GPtrArray *group_by_shape(const struct heap_graph *graph, unsigned kinds, node_weigher *weigh,
                          gconstpointer data);

#endif
