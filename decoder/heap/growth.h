/* Compares the totals of each class between two heap shots. */
#ifndef DECODER_HEAP_GROWTH_H
#define DECODER_HEAP_GROWTH_H

#include "decoder/heap/shots.h"

struct class_row {
    const struct symbol *class;
    guint64 count;
    guint64 bytes;
    guint64 retained_bytes; /* 0 unless the caller sets it */
    gint64 count_change;
    gint64 bytes_change;
};

enum class_order {
    BY_RETAINED,
    BY_BYTES,
    BY_COUNT,
    BY_GROWTH
};

/* Returns a struct class_row for each class in either shot, sorted by growth. EARLIER may be
 * null. */
GArray *compare_shots(const struct heap_shot *earlier, const struct heap_shot *later);

void sort_class_rows(GArray *rows, enum class_order order);

/* Returns the shot before SHOT if that is of the same process, or else null. */
const struct heap_shot *previous_shot(const struct shots *shots, const struct heap_shot *shot);

#endif
