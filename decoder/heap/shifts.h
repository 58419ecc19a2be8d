/* Finds the paths that grew between two heap shots.
 *
 * An object's route changes when a shorter one appears, when its own goes, or when the program
 * moves it. One group then gains what another loses, though nothing grew. Shots do not tell which
 * objects are the same, so each loss is set against a gain in the same class, by the best evidence
 * that there is. The growth that remains adds up to the growth of the class. */
#ifndef DECODER_HEAP_SHIFTS_H
#define DECODER_HEAP_SHIFTS_H

#include "decoder/heap/groups.h"

struct change {
    gint64 count;
    gint64 bytes;
};

struct grouped_shot {
    const struct heap_graph *graph;
    const struct groups *groups;
};

/* Returns the change of each of the SHAPES, by its number. Both shots must be grouped by those
 * shapes, with each object weighing its own size. The caller frees the array. */
struct change *changes_without_shifts(struct shapes *shapes, struct grouped_shot earlier,
                                      struct grouped_shot later);

#endif
