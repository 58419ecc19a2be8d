#include "decoder/readers/jitdump.h"

#include "format/jitdump.h"

#include <string.h>

enum {
    RECORD_SIZE_LIMIT = 256 << 20
};

/* No machine stays up this long: some 30 years. */
#define MONOTONIC_LIMIT_NS G_GUINT64_CONSTANT(1000000000000000000)

/* The lines that wait for their code. */
struct pending_lines {
    gboolean present;
    guint64 address;
    guint64 lowest;
    guint64 highest;
};

struct reader {
    struct perf_reading *reading;
    gboolean swapped;
    gboolean counter_timestamps;
    guint64 place; /* of the record being read */
    const guint8 *at;
    const guint8 *end;
    gboolean overrun;
    struct pending_lines lines;
    gboolean pending_unwinding;
    GHashTable *indexes;
};

#define MINOR(reader, text) perf_mistake((reader)->reading, MISTAKE_MINOR, (reader)->place, text)
#define DAMAGE(reader, text) perf_mistake((reader)->reading, MISTAKE_DAMAGE, (reader)->place, text)

/* Past the end of the record, these give zero or "" and set `overrun`. */
static void take_bytes(struct reader *reader, void *to, gsize size)
{
    reader->overrun |= size > (gsize)(reader->end - reader->at);
    if (reader->overrun)
        return;
    memcpy(to, reader->at, size);
    reader->at += size;
}

static guint32 take_u32(struct reader *reader)
{
    guint32 value = 0;
    take_bytes(reader, &value, sizeof value);
    return reader->swapped ? GUINT32_SWAP_LE_BE(value) : value;
}

static guint64 take_u64(struct reader *reader)
{
    guint64 value = 0;
    take_bytes(reader, &value, sizeof value);
    return reader->swapped ? GUINT64_SWAP_LE_BE(value) : value;
}

static const char *take_text(struct reader *reader)
{
    const guint8 *text = reader->at;
    const guint8 *zero = memchr(text, 0, (gsize)(reader->end - text));
    reader->overrun |= !zero;
    if (reader->overrun)
        return "";
    reader->at = zero + 1;
    return (const char *)text;
}

/* Returns whether SIZE bytes are there. */
static gboolean view(struct reader *reader, struct input *input, gsize size)
{
    gsize available;
    reader->at = input_peek(input, size, &available);
    reader->end = reader->at + MIN(size, available);
    reader->overrun = FALSE;
    reader->place = input->offset;
    return available >= size;
}

gboolean jitdump_recognize(struct input *input)
{
    struct reader reader = {0};
    view(&reader, input, sizeof(guint32));
    guint32 magic = take_u32(&reader);
    return magic == JITDUMP_MAGIC || magic == GUINT32_SWAP_LE_BE(JITDUMP_MAGIC);
}

static void check_file_name(struct reader *reader, const char *path, guint32 pid)
{
    g_autofree char *actual = g_path_get_basename(path);
    g_autofree char *expected = g_strdup_printf("jit-%u.dump", pid);
    if (!g_str_equal(actual, expected))
        MINOR(reader,
              "perf finds the file only under the name jit-PID.dump, with the header's pid");
}

static gboolean read_header(struct reader *reader, struct input *input)
{
    if (!view(reader, input, sizeof(struct jitdump_header))) {
        DAMAGE(reader, "the header is cut short");
        return FALSE;
    }
    reader->swapped = take_u32(reader) != JITDUMP_MAGIC;
    struct jitdump_header header;
    header.version = take_u32(reader);
    header.size = take_u32(reader);
    header.elf_machine = take_u32(reader);
    header.reserved = take_u32(reader);
    header.pid = take_u32(reader);
    header.timestamp = take_u64(reader);
    header.flags = take_u64(reader);
    gboolean big_endian = (G_BYTE_ORDER == G_BIG_ENDIAN) != reader->swapped;
    PERF_YIELD(reader->reading, "header", PERF_TEXT("byte_order", big_endian ? "big" : "little"),
               PERF_NUMBER("version", header.version),
               PERF_NUMBER("elf_machine", header.elf_machine), PERF_NUMBER("pid", header.pid),
               PERF_NUMBER("time", header.timestamp), PERF_NUMBER("flags", header.flags));

    check_file_name(reader, input->name, header.pid);
    reader->counter_timestamps = header.flags & JITDUMP_COUNTER_TIMESTAMPS;
    if (header.version != JITDUMP_VERSION || header.flags > JITDUMP_COUNTER_TIMESTAMPS)
        DAMAGE(reader, "perf refuses any version but 1, and any flag but bit 0");
    if (header.size != sizeof header)
        DAMAGE(reader, "the header's size is not 40, so perf finds no symbols");
    if (header.size < sizeof header || header.size > RECORD_SIZE_LIMIT ||
        !view(reader, input, header.size))
        return FALSE;
    input_skip(input, header.size);
    return TRUE;
}

static void check_lines(struct reader *reader, const struct jitdump_load *load)
{
    const struct pending_lines *lines = &reader->lines;
    guint64 end = load->address + load->code_size;
    if (lines->address != load->address)
        DAMAGE(reader, "the debug information before this load is for other code; perf applies it "
                       "all the same");
    else if (lines->lowest < load->address || lines->highest > end)
        MINOR(reader, "line addresses lie outside their code, so perf shows wrong lines");
    else if (lines->lowest > load->address || lines->highest < end)
        MINOR(reader, "lines do not reach both ends of their code, so perf shows ??:0 there");
}

/* perf takes the record's last bytes for the code. Zeros before them may be padding. */
static void check_code_bytes(struct reader *reader, guint64 code_size)
{
    gsize rest = (gsize)(reader->end - reader->at);
    if (rest < code_size)
        DAMAGE(reader, "the record lacks its code's bytes, so perf disassembles garbage");
    for (gsize i = 0; rest > code_size && i < rest - code_size; i++) {
        if (reader->at[i] != 0) {
            DAMAGE(reader,
                   "padding follows the code, so perf disassembles the wrong bytes; put it before");
            break;
        }
    }
}

static void read_load(struct reader *reader, guint64 time)
{
    struct jitdump_load load;
    load.pid = take_u32(reader);
    load.tid = take_u32(reader);
    load.vma = take_u64(reader);
    load.address = take_u64(reader);
    load.code_size = take_u64(reader);
    load.index = take_u64(reader);
    const char *name = take_text(reader);
    if (reader->overrun)
        return;
    reader->reading->code_count++;
    PERF_YIELD(reader->reading, "load", PERF_NUMBER("time", time), PERF_NUMBER("pid", load.pid),
               PERF_NUMBER("tid", load.tid), PERF_ADDRESS("vma", load.vma),
               PERF_ADDRESS("address", load.address), PERF_NUMBER("size", load.code_size),
               PERF_NUMBER("index", load.index), PERF_TEXT("name", name));
    check_code_bytes(reader, load.code_size);
    if (!g_hash_table_add(reader->indexes, g_memdup2(&load.index, sizeof load.index)))
        DAMAGE(reader, "a code index is used again, so perf gives the earlier code the later name");
    if (reader->lines.present)
        check_lines(reader, &load);
    reader->lines.present = reader->pending_unwinding = FALSE;
}

static void read_move(struct reader *reader, guint64 time)
{
    struct jitdump_move move;
    move.pid = take_u32(reader);
    move.tid = take_u32(reader);
    move.vma = take_u64(reader);
    move.old_address = take_u64(reader);
    move.new_address = take_u64(reader);
    move.code_size = take_u64(reader);
    move.index = take_u64(reader);
    if (reader->overrun)
        return;
    PERF_YIELD(reader->reading, "move", PERF_NUMBER("time", time), PERF_NUMBER("pid", move.pid),
               PERF_NUMBER("tid", move.tid), PERF_ADDRESS("vma", move.vma),
               PERF_ADDRESS("from", move.old_address), PERF_ADDRESS("to", move.new_address),
               PERF_NUMBER("size", move.code_size), PERF_NUMBER("index", move.index));
    if (!g_hash_table_contains(reader->indexes, &move.index))
        DAMAGE(reader, "a move refers to code that was never loaded");
}

static gboolean is_file_name(const char *text)
{
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at))
            return FALSE;
    return *text && g_utf8_validate(text, -1, NULL);
}

static void read_debug_info(struct reader *reader, guint64 time)
{
    if (reader->lines.present)
        DAMAGE(reader, "debug information is not followed by its load, so perf drops it");
    struct pending_lines lines = {.address = take_u64(reader), .lowest = G_MAXUINT64};
    guint64 count = take_u64(reader);
    PERF_YIELD(reader->reading, "debug_info", PERF_NUMBER("time", time),
               PERF_ADDRESS("address", lines.address), PERF_NUMBER("lines", count));
    lines.present = count > 0;
    for (guint64 i = 0; i < count && lines.present; i++) {
        guint64 address = take_u64(reader);
        guint32 line = take_u32(reader);
        guint32 discriminator = take_u32(reader);
        const char *file = take_text(reader);
        if (i > 0 && g_str_equal(file, "\xFF")) {
            MINOR(reader,
                  "perf shows the shorthand for a repeated file name as a name; spell it out");
        } else if (!is_file_name(file)) {
            DAMAGE(reader,
                   "a line's file name is garbage, so the rest of the record's lines are lost");
            lines.present = reader->overrun = FALSE;
            break;
        }
        PERF_YIELD(reader->reading, "line", PERF_ADDRESS("address", address),
                   PERF_NUMBER("line", line), PERF_NUMBER("discriminator", discriminator),
                   PERF_TEXT("file", file));
        if (address < lines.highest)
            MINOR(reader, "line addresses do not ascend, so perf shows wrong lines");
        lines.lowest = MIN(lines.lowest, address);
        lines.highest = MAX(lines.highest, address);
    }
    reader->lines = lines;
}

static void read_unwinding_info(struct reader *reader, guint64 time)
{
    struct jitdump_unwinding_info info;
    info.data_size = take_u64(reader);
    info.header_size = take_u64(reader);
    info.mapped_size = take_u64(reader);
    PERF_YIELD(reader->reading, "unwinding_info", PERF_NUMBER("time", time),
               PERF_NUMBER("size", info.data_size), PERF_NUMBER("header_size", info.header_size),
               PERF_NUMBER("mapped_size", info.mapped_size));
    reader->overrun |=
        info.data_size > (gsize)(reader->end - reader->at) || info.header_size > info.data_size;
    reader->pending_unwinding = TRUE;
}

static void read_body(struct reader *reader, struct jitdump_record record)
{
    if (record.timestamp > MONOTONIC_LIMIT_NS && !reader->counter_timestamps)
        DAMAGE(reader,
               "a timestamp is not from CLOCK_MONOTONIC, so perf matches no sample to the code");
    switch (record.id) {
    case JITDUMP_LOAD:
        read_load(reader, record.timestamp);
        break;
    case JITDUMP_MOVE:
        read_move(reader, record.timestamp);
        break;
    case JITDUMP_DEBUG_INFO:
        read_debug_info(reader, record.timestamp);
        break;
    case JITDUMP_UNWINDING_INFO:
        read_unwinding_info(reader, record.timestamp);
        break;
    case JITDUMP_CLOSE:
        PERF_YIELD(reader->reading, "close", PERF_NUMBER("time", record.timestamp));
        break;
    default:
        PERF_YIELD(reader->reading, "unknown", PERF_NUMBER("time", record.timestamp),
                   PERF_NUMBER("id", record.id));
        MINOR(reader, "a record of an unknown kind, which perf skips");
    }
    if (reader->overrun)
        DAMAGE(reader, "a record is shorter than its content");
}

static void read_records(struct reader *reader, struct input *input)
{
    struct jitdump_record record = {0};
    while (view(reader, input, 1)) {
        if (record.id == JITDUMP_CLOSE)
            DAMAGE(reader, "records follow the close, and perf ignores them");
        gboolean whole = view(reader, input, sizeof record);
        record.id = take_u32(reader);
        record.size = take_u32(reader);
        record.timestamp = take_u64(reader);
        if (whole && (record.size < sizeof record || record.size > RECORD_SIZE_LIMIT)) {
            DAMAGE(reader,
                   "a record's size is under 16 bytes or over 256 MiB; the rest cannot be read");
            return;
        }
        if (!whole || !view(reader, input, record.size)) {
            DAMAGE(reader, "the last record is cut short, and perf drops it");
            return;
        }
        reader->at += sizeof record;
        read_body(reader, record);
        input_skip(input, record.size);
    }
    if (reader->lines.present || reader->pending_unwinding)
        DAMAGE(
            reader,
            "debug or unwinding information comes after the last load; it belongs before its own");
}

void jitdump_read(struct input *input, struct perf_reading *reading)
{
    g_autoptr(GHashTable) indexes =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct reader reader = {.reading = reading, .indexes = indexes};
    reading->unit = "byte";
    if (read_header(&reader, input))
        read_records(&reader, input);
}
