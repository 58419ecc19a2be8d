/* Groups objects by the shapes of their routes, and makes a path of each group. A path is described
 * from the routes of its own objects alone, so each of them takes it, and goes through each of its
 * folds. The only exception is the first object of a list, which counts with the rest. */
#ifndef DECODER_HEAP_GROUPS_H
#define DECODER_HEAP_GROUPS_H

#include "decoder/heap/path.h"
#include "decoder/heap/routes.h"

/* What an object adds to the totals of its path. A count of 0 means that it is not wanted. */
struct weight {
    guint64 count;
    guint64 bytes;
};
typedef struct weight node_weigher(const struct heap_graph *graph, guint32 node,
                                   gconstpointer data);

/* KINDS has a ROOT_BIT() for each kind of root to start from. SHAPES must outlive the groups. */
struct groups *groups_new(const struct heap_graph *graph, struct shapes *shapes, unsigned kinds,
                          node_weigher *weigh, gconstpointer data);
void groups_free(struct groups *groups);

/* Returns the number of the shape in whose group OBJECT counts, or 0 if it counts in none. */
guint32 groups_shape_of(const struct groups *groups, guint32 object);

/* Returns the totals of the group that has the shape with that number. */
struct weight groups_weight(const struct groups *groups, guint32 shape);

/* Returns a new path for the group that has the shape with that number, and some objects. */
struct path *groups_path(const struct groups *groups, guint32 shape);

/* Returns the paths of all the groups that groups_new() would make, heaviest first. */
GPtrArray *group_by_shape(const struct heap_graph *graph, unsigned kinds, node_weigher *weigh,
                          gconstpointer data);

#endif
