/* For each event NAME: `struct NAME_row`, and `NAME_row_bound()` for the room that it may need.
 * A row is the event's code byte, then its fields in order. */
#ifndef FORMAT_ROWS_H
#define FORMAT_ROWS_H

#include "format/events.h"
#include "format/wire.h"

/* A null TEXT is the empty text. One over LOG_TEXT_LIMIT is shortened and ends in "...#" and a
 * checksum of the whole, so that different names stay different. */
size_t row_text_bound(const char *text);
uint8_t *row_put_text(uint8_t *at, const char *text);

static inline size_t row_number_bound(uint64_t number)
{
    (void)number;
    return VARINT_MAX_SIZE;
}

#define ROW_TYPE_UINT uint64_t
#define ROW_TYPE_ADDRESS uint64_t
#define ROW_TYPE_OPTIONAL uint64_t
#define ROW_TYPE_DURATION uint64_t
#define ROW_TYPE_THREAD uint64_t
#define ROW_TYPE_IMAGE uint64_t
#define ROW_TYPE_FRAME uint64_t
#define ROW_TYPE_CLASS uint64_t
#define ROW_TYPE_STACK uint64_t
#define ROW_TYPE_SITE uint64_t
#define ROW_TYPE_ORIGIN uint64_t
#define ROW_TYPE_REAL uint64_t
#define ROW_TYPE_TEXT const char *

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and declarations. */
#define ROW_MEMBER(type, name) _Alignas(8) ROW_TYPE_##type name;
#define ROW_STRUCT(code, name, members) \
    struct name##_row {                 \
        members char none;              \
    };
LOG_EVENTS(ROW_STRUCT, ROW_MEMBER)

#define ROW_IN_UNION(code, name, members) struct name##_row name;
union any_row {
    union {
        _Alignas(8) uint64_t number;
        const char *text;
    } fields[EVENT_FIELD_LIMIT]; /* in the order of log_schema */
    LOG_EVENTS(ROW_IN_UNION, LOG_IGNORE)
};

#define ROW_FIELD_BOUND(type, name) \
    +_Generic(row->name, uint64_t : row_number_bound, default : row_text_bound)(row->name)
#define ROW_BOUND(code, name, bounds)                                   \
    static inline size_t name##_row_bound(const struct name##_row *row) \
    {                                                                   \
        (void)row;                                                      \
        return 1 bounds;                                                \
    }
LOG_EVENTS(ROW_BOUND, ROW_FIELD_BOUND)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
