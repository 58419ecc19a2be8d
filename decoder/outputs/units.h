/* Numbers as people read them. Results are returned by value, for use within one expression. */
#ifndef DECODER_OUTPUTS_UNITS_H
#define DECODER_OUTPUTS_UNITS_H

#include "decoder/model/tally.h"

struct figure {
    char text[64];
};

struct figure as_count(guint64 count);               /* 1,234,567 */
struct figure as_bytes(guint64 bytes);               /* 1.23 MB, in powers of 1000 */
struct figure as_time(guint64 ns);                   /* 1.23 ms */
struct figure as_share(guint64 part, guint64 whole); /* 12.3% */
struct figure as_change(struct figure (*as)(guint64), gint64 change);       /* +1.23 MB */
struct figure as_many(guint64 count, const char *one, const char *several); /* 2 classes */

/* Rounds a mean or an estimate. A value that is out of range gives the nearest that is not. */
static inline guint64 whole_number(double value)
{
    return value > 0 ? (guint64)MIN(value + 0.5, 0x1p62) : 0;
}

/* Calls as_count(), as_bytes() or as_time(). */
struct figure as_measure(enum measure measure, guint64 amount);

#endif
