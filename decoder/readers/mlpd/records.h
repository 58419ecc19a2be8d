/* Splits an MLPD buffer into records, whatever its version. */
#ifndef DECODER_READERS_MLPD_RECORDS_H
#define DECODER_READERS_MLPD_RECORDS_H

#include "decoder/readers/mlpd/cursor.h"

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
    struct cursor items; /* at the first item of any other list, which is known to be valid */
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
gboolean cursor_has_only_calls_and_allocations(const struct cursor *cursor);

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
