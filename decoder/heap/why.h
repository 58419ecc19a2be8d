/* Finds what keeps the objects of some classes alive, and where they were allocated. In each
 * function, CLASSES has a flag for each symbol index. */
#ifndef DECODER_HEAP_WHY_H
#define DECODER_HEAP_WHY_H

#include "decoder/heap/path.h"
#include "decoder/model/tally.h"

/* Returns the paths from all roots to the objects, grouped by shape and heaviest first. */
GPtrArray *paths_to_classes(const struct heap_graph *graph, const guint8 *classes);

/* For each kind of root that reaches the objects but is not in PATHS, adds its heaviest path. */
void add_alternative_paths(GPtrArray *paths, const struct heap_graph *graph, const guint8 *classes);

/* Returns the paths of LATER that hold the growth since EARLIER, with their changes set. Objects
 * that only came over from another path are no growth. */
GPtrArray *paths_that_grew(const struct heap_graph *earlier, const struct heap_graph *later,
                           const guint8 *classes);

/* Tallies the objects whose allocating stack is known, by stack and class. If EARLIER is not null,
 * only the growth since then is tallied. */
struct tally *tally_origins(const struct heap_graph *earlier, const struct heap_graph *graph,
                            const guint8 *classes);

#endif
