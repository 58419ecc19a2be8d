/* What would be freed with a class's objects, and with each root. */
#ifndef DECODER_HEAP_RETAINED_H
#define DECODER_HEAP_RETAINED_H

#include "decoder/heap/dominators.h"
#include "decoder/heap/path.h"

/* By symbol index: the bytes that any one of its objects dominates, each counted once. The caller
 * frees it. */
guint64 *retained_by_class(const struct heap_graph *graph, const struct dominator_tree *tree);

/* Paths whose bytes are retained bytes, and together the whole heap. There is one for each root,
 * which goes on as long as one object holds most of that; and others to the objects that several
 * roots share. */
GPtrArray *largest_holders(const struct heap_graph *graph, const struct dominator_tree *tree);

#endif
