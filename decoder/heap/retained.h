/* Retained sizes: how much memory would be freed together with a class's objects, or with a
 * root. */
#ifndef DECODER_HEAP_RETAINED_H
#define DECODER_HEAP_RETAINED_H

#include "decoder/heap/dominators.h"
#include "decoder/heap/path.h"

/* Returns, by symbol index, the bytes that the objects of each class dominate. No byte counts twice
 * for one class. The caller frees the array. */
guint64 *retained_by_class(const struct heap_graph *graph, const struct dominator_tree *tree);

/* Returns paths whose retained bytes add up to the whole heap. Each root has one, which continues
 * for as long as a single object retains most of the root's bytes. The other paths lead to objects
 * that several roots share. */
GPtrArray *largest_holders(const struct heap_graph *graph, const struct dominator_tree *tree);

#endif
