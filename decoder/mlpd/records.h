/* Splits an MLPD buffer into records, whatever its version. */
#ifndef DECODER_MLPD_RECORDS_H
#define DECODER_MLPD_RECORDS_H

#include "format/mlpd.h"
#include "format/wire.h"

#include <glib.h>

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

/* Fails at the end of the buffer, or with `failed` set. */
gboolean cursor_read(struct cursor *cursor, struct record *record);

/* The time of the next record, which must exist. */
guint64 cursor_next_time(const struct cursor *cursor);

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
