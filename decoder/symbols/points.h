/* Sequence points: which line each stretch of a method's IL came from. */
#ifndef DECODER_SYMBOLS_POINTS_H
#define DECODER_SYMBOLS_POINTS_H

#include <glib.h>

enum {
    METHOD_TOKEN_BASE = 0x06000000,
    METHOD_ROW_LIMIT = 0x00FFFFFF,
    POINT_LIMIT = 1000000, /* in a method */
    SOURCE_PATH_LIMIT = 4096,
    HIDDEN_LINE = 0xFEEFEE, /* marks code that the compiler generated, which has no line */
};

struct point {
    guint32 il_offset;
    guint32 line;
    guint32 document; /* from 1 */
};

/* Returns the last visible point at or before IL_OFFSET. If there is none, it returns the first
 * visible point, or null. */
static inline const struct point *sequence_point_at(const GArray *points, guint64 il_offset)
{
    const struct point *found = NULL;
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = &g_array_index(points, struct point, i);
        if (point->line != HIDDEN_LINE && (!found || point->il_offset <= il_offset))
            found = point;
    }
    return found;
}

#endif
