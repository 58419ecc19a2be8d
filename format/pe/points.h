/* Sequence points: which line each stretch of a method's IL came from. */
#ifndef FORMAT_PE_POINTS_H
#define FORMAT_PE_POINTS_H

#include <stddef.h>
#include <stdint.h>

enum {
    METHOD_TOKEN_BASE = 0x06000000,
    METHOD_ROW_LIMIT = 0x00FFFFFF,
    POINT_LIMIT = 1000000, /* in a method */
    SOURCE_PATH_LIMIT = 4096,
    HIDDEN_LINE = 0xFEEFEE, /* marks code that the compiler generated, which has no line */
};

struct point {
    uint32_t il_offset;
    uint32_t line;
    uint32_t document; /* from 1 */
};

/* Returns the last visible point at or before IL_OFFSET. If there is none, it returns the first
 * visible point, or null. */
static inline const struct point *sequence_point_at(const struct point *points, size_t count,
                                                    uint64_t il_offset)
{
    const struct point *found = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct point *point = &points[i];
        if (point->line != HIDDEN_LINE && (!found || point->il_offset <= il_offset))
            found = point;
    }
    return found;
}

#endif
