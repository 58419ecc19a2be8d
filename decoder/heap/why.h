/* Who holds the objects of some classes, and who allocated them. CLASSES is a flag for each symbol
 * index. */
#ifndef DECODER_HEAP_WHY_H
#define DECODER_HEAP_WHY_H

#include "decoder/heap/path.h"
#include "decoder/model/tally.h"

/* As group_by_shape() gives them. */
GPtrArray *paths_to_classes(const struct heap_graph *graph, const guint8 *classes);

/* For each kind of root that reaches the objects but is not in PATHS, adds its heaviest path. */
void add_further_paths(GPtrArray *paths, const struct heap_graph *graph, const guint8 *classes);

/* The paths of LATER by which more bytes are held than in EARLIER, with their changes. */
GPtrArray *paths_that_grew(const struct heap_graph *earlier, const struct heap_graph *later,
                           const guint8 *classes);

/* Count and bytes by allocating stack and class, for the objects whose origin is known. With
 * EARLIER, only what has been added since. */
struct tally *tally_origins(const struct heap_graph *earlier, const struct heap_graph *graph,
                            const guint8 *classes);

#endif
