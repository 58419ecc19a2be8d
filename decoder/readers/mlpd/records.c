#include "decoder/readers/mlpd/records.h"

#include "decoder/readers/mlpd/traces.h"

#include <string.h>

/* The layout of a record is a letter for each field:
 *
 *     b  byte       n  number     p  pointer               o  object
 *     m  method     t  text       f  frames                0  a number that is not stored
 *     d  a counter's definition   v  counters' values      [...]  a count, and that many items
 *     #  in a list: one number between the count and the items
 *
 * Of a code's layouts, the first that reaches up to the file's version applies. */
struct layout {
    guint8 until_version; /* 0 for any */
    const char *fields;
};

/* clang-format off */
static const struct layout layouts[256][3] = {
    [MLPD_ALLOC] = {{0, "pon"}},
    [MLPD_GC_PHASE] = {{0, "bb"}},
    [MLPD_HEAP_RESIZE] = {{0, "n"}},
    [MLPD_MOVES] = {{0, "[o]"}},
    [MLPD_HANDLE_NEW] = {{0, "nno"}},
    [MLPD_HANDLE_FREE] = {{0, "nn"}},
    [MLPD_HANDLE_NEW_TRACED] = {{0, "nnof"}},
    [MLPD_HANDLE_FREE_TRACED] = {{0, "nnf"}},
    [MLPD_FINALIZERS_BEGIN] = {{0, ""}},
    [MLPD_FINALIZERS_END] = {{0, ""}},
    [MLPD_FINALIZER_BEGIN] = {{0, "o"}},
    [MLPD_FINALIZER_END] = {{0, "o"}},
    [MLPD_NAMED] = {{0, "bpt"}},
    [MLPD_LOADED] = {{0, "bp"}},
    [MLPD_UNLOADED] = {{0, "bp"}},
    [MLPD_UNWOUND] = {{0, "m"}},
    [MLPD_METHOD] = {{0, "mpnt"}},
    [MLPD_THROW] = {{0, "o"}},
    [MLPD_THROW_TRACED] = {{0, "of"}},
    [MLPD_CLAUSE] = {{13, "bnm0"}, {0, "bnmo"}},
    [MLPD_MONITOR] = {{13, "0o"}, {0, "bo"}},
    [MLPD_MONITOR_TRACED] = {{13, "0of"}, {0, "bof"}},
    [MLPD_SHOT_BEGIN] = {{0, ""}},
    [MLPD_SHOT_END] = {{0, ""}},
    [MLPD_OBJECT] = {{15, "opn0[no]"}, {0, "opnb[no]"}},
    [MLPD_ROOTS] = {{13, "[#obn]"}, {14, "[#onn]"}, {0, "[po]"}},
    [MLPD_REGION] = {{0, "pnbpt"}},
    [MLPD_REGION_END] = {{0, "p"}},
    [MLPD_SAMPLE] = {{13, "bp[p]f"}, {0, "0p[p]f"}},
    [MLPD_SYMBOL] = {{0, "pnt"}},
    [MLPD_BINARY] = {{15, "pnnt"}},
    [MLPD_COUNTERS] = {{0, "[d]"}},
    [MLPD_COUNTER_VALUES] = {{0, "v"}},
    [MLPD_CODE_BUFFER] = {{0, "bpn"}},
    [MLPD_COVERAGE_ASSEMBLY] = {{15, "tttnnn"}},
    [MLPD_COVERAGE_METHOD] = {{15, "tttttnnn"}},
    [MLPD_COVERAGE_STATEMENT] = {{15, "nnnnn"}},
    [MLPD_COVERAGE_CLASS] = {{15, "ttnnn"}},
    [MLPD_SYNC] = {{0, "b"}},
    [MLPD_AOT_ID] = {{0, "t"}},
};
/* clang-format on */

/* Before version 15, a counter's attributes were cut to one byte, which loses the unit. */
static guint64 read_counter_attribute(struct cursor *cursor)
{
    return cursor->version < 15 ? cursor_byte(cursor) : cursor_number(cursor);
}

struct counter_definition cursor_counter_definition(struct cursor *cursor)
{
    struct counter_definition definition = {.section = cursor_number(cursor)};
    if (definition.section == MLPD_PERFORMANCE_SECTION)
        cursor_text(cursor);
    definition.name = cursor_text(cursor);
    read_counter_attribute(cursor);
    definition.unit = read_counter_attribute(cursor);
    read_counter_attribute(cursor);
    definition.index = cursor_number(cursor);
    return definition;
}

gboolean cursor_counter_value(struct cursor *cursor, guint64 *index, enum mlpd_counter_type *type,
                              guint64 *value)
{
    if (!(*index = cursor_number(cursor)))
        return FALSE;
    guint64 stored_type = read_counter_attribute(cursor);
    cursor->failed |= stored_type > MLPD_MICROSECONDS;
    *type = (enum mlpd_counter_type)MIN(stored_type, MLPD_MICROSECONDS);
    *value = 0;
    if (*type == MLPD_DOUBLE) {
        for (int shift = 0; shift < 64; shift += 8)
            *value |= (guint64)cursor_byte(cursor) << shift;
    } else if (*type != MLPD_STRING) {
        *value = *type == MLPD_UINT32 || *type == MLPD_UINT64 ? cursor_number(cursor)
                                                              : cursor_signed(cursor);
    } else if (cursor_byte(cursor)) {
        cursor_text(cursor);
    }
    return !cursor->failed;
}

static inline guint64 read_number(struct cursor *cursor, char letter)
{
    switch (letter) {
    case 'b':
        return cursor_byte(cursor);
    case 'p':
        return cursor_pointer(cursor);
    case 'o':
        return cursor_object(cursor);
    case 'm':
        return cursor->method += cursor_signed(cursor);
    case 'd':
        return cursor_counter_definition(cursor).index;
    case '0':
        return 0;
    default:
        return cursor_number(cursor);
    }
}

/* `#` stands for one number between the count and the items. Returns the closing bracket. */
static const char *pass_list(struct cursor *cursor, const char *item, struct record *record)
{
    record->item_count = cursor_number(cursor);
    if (*item == '#')
        read_number(cursor, *item++);
    record->items = *cursor;
    for (guint64 i = 0; i < record->item_count && !cursor->failed; i++)
        for (const char *letter = item; *letter != ']'; letter++)
            read_number(cursor, *letter);
    return strchr(item, ']');
}

static void read_fields(struct cursor *cursor, const char *fields, struct record *record,
                        guint numbers)
{
    guint texts = 0;
    guint64 index;
    guint64 value;
    enum mlpd_counter_type type;
    for (const char *letter = fields; *letter; letter++) {
        if (*letter == 't') {
            record->texts[texts++ % G_N_ELEMENTS(record->texts)] = cursor_text(cursor);
        } else if (*letter == 'f') {
            record->frames = trace_cache_read(record->traces, cursor);
        } else if (*letter == '[') {
            letter = pass_list(cursor, letter + 1, record);
        } else if (*letter == 'v') {
            for (record->items = *cursor; cursor_counter_value(cursor, &index, &type, &value);)
                continue;
        } else {
            record->numbers[numbers++] = read_number(cursor, *letter);
        }
    }
}

/* What follows the kind and the id; null for a kind that does not exist. */
static const char *metadata_fields(const struct record *record, guint version)
{
    switch (record->numbers[0]) {
    case MLPD_CLASS:
        return "pt";
    case MLPD_IMAGE:
        return record->code == MLPD_LOADED && version >= 16 ? "tt" : "t";
    case MLPD_ASSEMBLY:
        return version >= 14 ? "pt" : "t";
    case MLPD_DOMAIN:
    case MLPD_THREAD:
        return "";
    case MLPD_CONTEXT:
        return "p";
    case MLPD_VTABLE:
        return "pp";
    default:
        return NULL;
    }
}

static enum mlpd_code plain_code(guint code)
{
    switch (code) {
    case MLPD_HANDLE_NEW_TRACED:
        return MLPD_HANDLE_NEW;
    case MLPD_HANDLE_FREE_TRACED:
        return MLPD_HANDLE_FREE;
    case MLPD_THROW_TRACED:
        return MLPD_THROW;
    case MLPD_MONITOR_TRACED:
        return MLPD_MONITOR;
    default:
        return (enum mlpd_code)code;
    }
}

/* Numbers end at the bytes without a top bit, which are counted a word at a time. */
static inline const guint8 *pass_numbers(const guint8 *at, const guint8 *end, guint count)
{
    for (guint found; end - at >= 8; at += 8, count -= found) {
        guint64 ends = number_ends(at);
        if ((found = count_ends(ends)) >= count)
            return at + size_up_to_end(ends, count);
    }
    for (; at < end; at++)
        if (*at < 0x80 && --count == 0)
            return at + 1;
    return NULL;
}

gboolean cursor_has_only_calls_and_allocations(const struct cursor *cursor)
{
    const guint8 *at = cursor->in.at;
    const guint8 *end = cursor->in.end;
    while (at && at < end) {
        guint code = *at++;
        gboolean is_call = code == MLPD_ENTER || code == MLPD_LEAVE;
        if (is_call && end - at >= 3 && (at[0] | at[1]) < 0x80)
            at += 2;
        else if (is_call && end - at >= 3 && (at[1] | at[2]) < 0x80)
            at += 3;
        else if (is_call)
            at = pass_numbers(at, end, 2);
        else if (code == MLPD_ALLOC_TRACED && (at = pass_numbers(at, end, 4)) && at < end &&
                 *at < 0x80)
            at = pass_numbers(at, end, *at + 1U);
        else
            return FALSE;
    }
    return at != NULL;
}

/* Most of a large file is allocations or calls, so those are read without the table of layouts. */
static inline void read_allocation(struct cursor *cursor, struct record *record)
{
    record->code = MLPD_ALLOC;
    record->time_ns = cursor->time_ns += cursor_number(cursor);
    record->numbers[0] = cursor_pointer(cursor);
    record->numbers[1] = cursor_object(cursor);
    record->numbers[2] = cursor_number(cursor);
    record->frames = trace_cache_read(record->traces, cursor);
}

gboolean cursor_read_other(struct cursor *cursor, struct record *record)
{
    if (cursor->failed || cursor->in.at == cursor->in.end)
        return FALSE;
    guint stored = *cursor->in.at++;
    if (stored == MLPD_ALLOC_TRACED) {
        read_allocation(cursor, record);
        return !cursor->failed;
    }
    /* Version 13 has what happened to a monitor in bits 4 and 5 of the record's code. */
    gboolean is_old_monitor = cursor->version == 13 && (stored & 0x4F) == MLPD_MONITOR;
    guint code = is_old_monitor ? stored & MLPD_MONITOR_TRACED : stored;
    const struct layout *layout = layouts[code];
    while (layout->until_version && layout->until_version < cursor->version)
        layout++;

    record->code = plain_code(code);
    record->time_ns = cursor->time_ns += cursor_number(cursor);
    record->frames = NULL;
    record->texts[0] = record->texts[1] = "";
    cursor->failed |= !layout->fields;
    read_fields(cursor, layout->fields ? layout->fields : "", record, 0);
    if (is_old_monitor)
        record->numbers[0] = (stored >> 4) & 3;
    if (code == MLPD_CODE_BUFFER &&
        record->numbers[0] == MLPD_NAMED_CODE_BUFFER + (cursor->version == 13U))
        record->texts[0] = cursor_text(cursor);
    if (code == MLPD_LOADED || code == MLPD_UNLOADED) {
        const char *rest = metadata_fields(record, cursor->version);
        cursor->failed |= !rest;
        read_fields(cursor, rest ? rest : "", record, 2);
    }
    return !cursor->failed;
}
