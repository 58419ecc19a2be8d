/* Splits an MLPD buffer into records, whatever its version. */
#ifndef DECODER_MLPD_RECORDS_H
#define DECODER_MLPD_RECORDS_H

#include "format/mlpd.h"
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
    return bits > 0 && bits < 64 && value >> (bits - 1) ? value | G_MAXUINT64 << bits : value;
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

/* Of the 8 bytes at AT, those that end a number get their top bit, the first one lowest. */
static inline guint64 number_ends(const guint8 *at)
{
    guint64 word;
    memcpy(&word, at, sizeof word);
    return ~GUINT64_FROM_LE(word) & TOP_BITS;
}

static inline guint count_ends(guint64 ends)
{
    return (guint)((ends >> 7) * (TOP_BITS >> 7) >> 56);
}

/* The bytes up to and including the COUNTth end, which must be there. */
static inline guint size_up_to_end(guint64 ends, guint count)
{
    while (--count > 0)
        ends &= ends - 1;
    return (guint)__builtin_ctzll(ends) / 8 + 1;
}

guint8 cursor_byte(struct cursor *cursor);
const char *cursor_text(struct cursor *cursor);

/* Numbers and texts are each in the order of their fields. A field that an older version lacks is
 * 0. The traced codes become the plain ones. */
struct record {
    enum mlpd_code code;
    guint64 time_ns;
    guint64 numbers[5];
    const char *texts[2];
    struct frame_list *frames; /* null unless it is traced */
    guint64 item_count;
    struct trace_cache *traces; /* for the caller to set */
    struct cursor items; /* at the first item of any other list, which is known to be sound */
};

static inline gboolean cursor_is_at_call(const struct cursor *cursor)
{
    return cursor->in.at < cursor->in.end &&
           (*cursor->in.at == MLPD_ENTER || *cursor->in.at == MLPD_LEAVE);
}

gboolean cursor_read_other(struct cursor *cursor, struct record *record);

/* Fails at the end of the buffer, or with `failed` set. */
static inline gboolean cursor_read(struct cursor *cursor, struct record *record)
{
    if (!cursor_is_at_call(cursor))
        return cursor_read_other(cursor, record);
    record->code = *cursor->in.at++;
    record->time_ns = cursor->time_ns += cursor_number(cursor);
    record->numbers[0] = cursor->method += cursor_signed(cursor);
    return !cursor->failed;
}

/* Whether all that is left is calls, returns and traced allocations. This is much quicker than
 * reading them, but does not notice a number that is too long. */
gboolean cursor_has_only_bulk(const struct cursor *cursor);

/* The time of the next record, which must exist. */
static inline guint64 cursor_next_time(const struct cursor *cursor)
{
    struct cursor next = {.in = {cursor->in.at + 1, cursor->in.end}};
    return cursor->time_ns + cursor_number(&next);
}

struct counter_definition {
    guint64 index;
    guint64 section;
    const char *name;
    guint64 unit;
};
struct counter_definition cursor_counter_definition(struct cursor *cursor);

/* The value is a change, or the bits of a double. Fails at the end of the list. */
gboolean cursor_counter_value(struct cursor *cursor, guint64 *index, enum mlpd_counter_type *type,
                              guint64 *value);

#endif
