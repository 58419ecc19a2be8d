/* Turns what a group's routes did inside one fold into the steps of a path. */
#ifndef DECODER_HEAP_FOLDS_H
#define DECODER_HEAP_FOLDS_H

#include "decoder/heap/path.h"
#include "decoder/heap/routes.h"

/* Adds the steps of FOLD to PATH, last one first. STRETCHES has the numbers of the group's
 * stretches for that fold, and at least one. Where they are all alike and short, their hops are
 * added as plain steps, unless the first object of a list is among the group, as HAS_HEAD says. */
void add_fold_backwards(struct path *path, const struct routes *routes, const struct shape *fold,
                        const GArray *stretches, gboolean has_head);

#endif
