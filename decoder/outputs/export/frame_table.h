/* Numbers the distinct frames of an export, from 0. A class counts as the innermost frame of its
 * stack. */
#ifndef DECODER_OUTPUTS_EXPORT_FRAME_TABLE_H
#define DECODER_OUTPUTS_EXPORT_FRAME_TABLE_H

#include "decoder/model/tally.h"

struct frame_table {
    const struct catalog *catalog;
    GPtrArray *frames; /* struct frame, by number */
    GHashTable *numbers;
    GArray *of_cell;
};

struct frame_table frame_table_new(const struct catalog *catalog);
void frame_table_clear(struct frame_table *table);

/* Returns guint, innermost first and never none. They are valid until the next call. */
const GArray *frame_table_number(struct frame_table *table, const struct cell *cell);

#endif
