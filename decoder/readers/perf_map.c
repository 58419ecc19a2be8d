#include "decoder/readers/perf_map.h"

#include "decoder/model/order.h"

#include <string.h>

enum {
    LINE_LIMIT = 1 << 20
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct entry {
    guint64 start;
    guint64 size;
    guint64 line;
};

static gboolean take_hex(char **text, guint64 *number)
{
    char *end;
    *number = g_ascii_strtoull(*text, &end, 16);
    gboolean good = g_ascii_isxdigit(**text) && g_ascii_isspace(*end);
    *text = g_strchug(end);
    return good;
}

/* Returns the name, or null. */
static const char *parse_line(char *line, struct entry *entry)
{
    return take_hex(&line, &entry->start) && take_hex(&line, &entry->size) && *line ? line : NULL;
}

static gsize mark_size(const guint8 *bytes, gsize available)
{
    gsize size = strlen(BYTE_ORDER_MARK);
    return available >= size && memcmp(bytes, BYTE_ORDER_MARK, size) == 0 ? size : 0;
}

/* Words such as "a bad day" would parse too, but no code lies in the first page. */
gboolean perf_map_recognize(struct input *input)
{
    gsize available;
    const guint8 *bytes = input_peek(input, 4096, &available);
    gsize skipped = mark_size(bytes, available);
    g_autofree char *text =
        g_strndup((const char *)bytes + skipped, MIN(available, 4096) - skipped);
    g_strchug(text);
    text[strcspn(text, "\r\n")] = '\0';
    struct entry entry;
    return parse_line(text, &entry) && entry.start >= 4096;
}

/* Returns null at the end. A line over the limit comes in pieces. */
static char *take_line(struct input *input, gboolean *ended)
{
    gsize available;
    const guint8 *bytes = input_peek(input, 1, &available);
    const guint8 *end = memchr(bytes, '\n', available);
    if (!end) {
        bytes = input_peek(input, LINE_LIMIT, &available);
        end = memchr(bytes, '\n', available);
    }
    gsize size = end ? (gsize)(end - bytes) : available;
    *ended = end != NULL;
    input_skip(input, size + (end != NULL));
    return available > 0 ? g_strndup((const char *)bytes, size) : NULL;
}

DEFINE_ORDER(by_start, entry, start, ASCENDING)

static void check_overlaps(struct perf_reading *reading, GArray *entries)
{
    g_array_sort(entries, by_start);
    guint64 covered_until = 0;
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        if (entry->start < covered_until)
            perf_mistake(
                reading, MISTAKE_MINOR, entry->line,
                "code overlaps other code; a map has no times, so perf may show either name");
        covered_until = MAX(covered_until, entry->start + entry->size);
    }
}

static void read_line(struct perf_reading *reading, char *line, guint64 number, GArray *entries)
{
    if (g_str_has_suffix(line, "\r"))
        perf_mistake(reading, MISTAKE_MINOR, number,
                     "the line ends in CR LF, and perf keeps the CR in the name");
    if (!*g_strstrip(line))
        return;
    struct entry entry = {.line = number};
    const char *name = parse_line(line, &entry);
    if (!name) {
        perf_mistake(reading, MISTAKE_DAMAGE, number,
                     "the line is not START SIZE NAME, with both numbers in hexadecimal");
        return;
    }
    reading->code_count++;
    PERF_YIELD(reading, "code", PERF_ADDRESS("address", entry.start),
               PERF_NUMBER("size", entry.size), PERF_TEXT("name", name));
    if (entry.size == 0)
        perf_mistake(reading, MISTAKE_MINOR, number,
                     "the size is zero, so no sample gets this name");
    g_array_append_val(entries, entry);
}

void perf_map_read(struct input *input, struct perf_reading *reading)
{
    reading->unit = "line";
    if (!g_regex_match_simple("(^|/)perf-[0-9]+\\.map$", input->name, G_REGEX_RAW, 0))
        perf_mistake(reading, MISTAKE_MINOR, 1, "perf finds the file only as /tmp/perf-PID.map");
    gsize available;
    const guint8 *bytes = input_peek(input, strlen(BYTE_ORDER_MARK), &available);
    if (mark_size(bytes, available) > 0)
        perf_mistake(reading, MISTAKE_MINOR, 1, "a byte order mark hides the first line from perf");
    input_skip(input, mark_size(bytes, available));

    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    gboolean ended;
    guint64 number = 1;
    for (char *line; (line = take_line(input, &ended)); g_free(line), number++) {
        read_line(reading, line, number, entries);
        if (!ended && *line)
            perf_mistake(reading, MISTAKE_MINOR, number,
                         "the line has no end, so perf drops its last character");
    }
    check_overlaps(reading, entries);
}
