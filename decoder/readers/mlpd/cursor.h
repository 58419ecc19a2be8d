/* Reads the fields of an MLPD buffer. */
#ifndef DECODER_READERS_MLPD_CURSOR_H
#define DECODER_READERS_MLPD_CURSOR_H

#include "format/mlpd/mlpd.h"
#include "format/wire.h"

#include <glib.h>
#include <string.h>

/* Reading past the end, or a malformed field, gives zeros and sets `failed`. */
struct cursor {
    struct wire_input in;
    guint version;
    gboolean failed;
    guint64 time_ns;
    guint64 pointer_base;
    guint64 object_base;
    guint64 thread;
    guint64 method;
};

/* HEADER is followed by SIZE bytes of events. */
struct cursor cursor_new(const guint8 *header, gsize size, guint version);

static inline guint64 cursor_number(struct cursor *cursor)
{
    if (G_LIKELY(cursor->in.at < cursor->in.end && *cursor->in.at < 0x80))
        return *cursor->in.at++;
    if (cursor->in.end - cursor->in.at >= 2 && cursor->in.at[1] < 0x80) {
        cursor->in.at += 2;
        return (cursor->in.at[-2] & 0x7FU) | (guint64)cursor->in.at[-1] << 7;
    }
    guint64 value = 0;
    cursor->failed |= !wire_get_varint(&cursor->in, &value);
    return value;
}

static inline guint64 cursor_signed(struct cursor *cursor)
{
    const guint8 *start = cursor->in.at;
    guint64 value = cursor_number(cursor);
    guint bits = 7 * (guint)(cursor->in.at - start);
    gboolean is_negative = bits > 0 && bits < 64 && (value >> (bits - 1)) != 0;
    return is_negative ? value | (G_MAXUINT64 << bits) : value;
}

static inline guint64 cursor_pointer(struct cursor *cursor)
{
    return cursor->pointer_base + cursor_signed(cursor);
}

static inline guint64 cursor_object(struct cursor *cursor)
{
    return (cursor->object_base + cursor_signed(cursor)) * MLPD_OBJECT_UNIT;
}

#define TOP_BITS G_GUINT64_CONSTANT(0x8080808080808080)

/* A number ends at a byte whose top bit is clear. Returns a mask of the 8 bytes at AT, in
 * little-endian order, with the top bit set in each byte that ends a number. */
static inline guint64 number_ends(const guint8 *at)
{
    guint64 word;
    memcpy(&word, at, sizeof word);
    return ~GUINT64_FROM_LE(word) & TOP_BITS;
}

/* Counts the bits of such a mask. The multiplication sums all bytes into the highest one. */
static inline guint count_ends(guint64 ends)
{
    return (guint)((ends >> 7) * (TOP_BITS >> 7) >> 56);
}

/* Returns how many bytes the first COUNT numbers take. The mask must have that many ends. */
static inline guint size_up_to_end(guint64 ends, guint count)
{
    while (--count > 0)
        ends &= ends - 1; /* clears the lowest bit */
    return (guint)__builtin_ctzll(ends) / 8 + 1;
}

guint8 cursor_byte(struct cursor *cursor);
const char *cursor_text(struct cursor *cursor);

#endif
