/* The decoder, on logs that are spelled out byte by byte from docs/log-format.md. */
#include "decoder/analyses/caveats.h"
#include "decoder/analyses/ranking.h"
#include "decoder/outputs/export/pprof.h"
#include "decoder/outputs/json/gc.h"
#include "decoder/outputs/json/report.h"
#include "decoder/outputs/text/report.h"
#include "decoder/readers/read_log.h"
#include "format/chunk.h"
#include "format/rows.h"
#include "format/schema.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define BYTES(literal)                               \
    ((struct wire_input){(const uint8_t *)(literal), \
                         (const uint8_t *)(literal) + sizeof(literal) - 1})

struct log {
    GByteArray *bytes;
    guint64 sequence;
};

/* The clock starts at tick 0, and every later chunk is written at tick 1000, which is 10 us. */
static void add_chunk(struct log *log, struct chunk chunk, struct wire_input rows,
                      struct wire_input marks)
{
    static uint8_t packed[CHUNK_PACKED_BOUND(CHUNK_SIZE_LIMIT)];
    chunk.sequence = log->sequence++;
    chunk.written = chunk.sequence ? (struct clock_pair){1000, 10000} : (struct clock_pair){0};
    chunk.rows_size = (guint64)(rows.end - rows.at);
    chunk.marks_size = (guint64)(marks.end - marks.at);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    g_byte_array_append(log->bytes, packed,
                        (guint)chunk_pack(&chunk, rows.at, marks.at, zstd, packed));
    ZSTD_freeCCtx(zstd);
}

/* AMENDMENTS replace or add to this release's schema. */
static struct log start_log(struct wire_input amendments)
{
    struct log log = {g_byte_array_new(), 0};
    uint8_t bytes[SCHEMA_MAX_SIZE];
    log_put_preamble(bytes);
    g_byte_array_append(log.bytes, bytes, LOG_PREAMBLE_SIZE);
    const uint8_t *end = mempcpy(bytes + schema_encode(bytes), amendments.at,
                                 (size_t)(amendments.end - amendments.at));
    add_chunk(&log, (struct chunk){.kind = CHUNK_SCHEMA}, (struct wire_input){bytes, end},
              BYTES(""));
    return log;
}

static void add_events(struct log *log, guint64 epoch, guint64 thread, struct wire_input rows,
                       struct wire_input marks)
{
    add_chunk(log, (struct chunk){.kind = CHUNK_EVENTS, .epoch = epoch, .thread = thread}, rows,
              marks);
}

static void end_log(struct log *log)
{
    add_chunk(log, (struct chunk){.kind = CHUNK_END}, BYTES(""), BYTES(""));
}

/* Returns null for a file that is refused. */
static struct profile *read_bytes(const guint8 *bytes, gsize size)
{
    static const struct filter filter = {.to_ns = G_MAXUINT64};
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp(NULL, &path, NULL);
    g_assert_cmpint(write(fd, bytes, size), ==, (gssize)size);
    close(fd);

    struct profile *profile = profile_new(&filter);
    struct recording *recording = read_named_log(
        path, &(struct reading){profile->catalog, profile_sink(profile), NULL}, NULL);
    g_unlink(path);
    if (!recording) {
        profile_free(profile);
        return NULL;
    }
    profile_add_recording(profile, recording);
    profile_finish(profile);
    return profile;
}

static struct profile *finish_and_read(struct log *log)
{
    end_log(log);
    struct profile *profile = read_bytes(log->bytes->data, log->bytes->len);
    g_byte_array_unref(log->bytes);
    return profile;
}

/* Below, each string is one row, mark or field. */
/* clang-format off */

static struct log recursive_calls(void)
{
    struct log log = start_log(BYTES(""));
    add_events(&log, 0, 0, BYTES("\x06\x01\x01X\x00\x00\x00\x00\x00" "\x06\x02\x01Y\x00\x00\x00\x00\x00"), BYTES(""));
    /* X at tick 10, Y at 11, X at 13; they leave at 17, 25 and 41. */
    add_events(&log, 0, 1, BYTES("\x14\x01" "\x14\x02" "\x14\x01" "\x15" "\x15" "\x15"),
               BYTES("\x00\x0A" "\x02\x01" "\x02\x02" "\x02\x04" "\x01\x08" "\x01\x10"));
    return log;
}

static void test_call_times(void)
{
    struct log log = recursive_calls();
    struct profile *profile = finish_and_read(&log);
    g_assert_true(profile_is_complete(profile));
    g_autoptr(GPtrArray) rows =
        rank_methods(profile->tallies[TOPIC_CALLS], profile->catalog, MEASURE_NS);
    const struct row *x = g_ptr_array_index(rows, 0);
    const struct row *y = g_ptr_array_index(rows, 1);
    g_assert_cmpstr(x->symbol->name, ==, "X");
    g_assert_cmpuint(x->self.of[MEASURE_COUNT], ==, 2);
    g_assert_cmpuint(x->self.of[MEASURE_NS], ==, 210);
    g_assert_cmpuint(x->total.of[MEASURE_NS], ==, 310);
    g_assert_cmpuint(y->self.of[MEASURE_NS], ==, 100);
    g_assert_cmpuint(y->total.of[MEASURE_NS], ==, 140);
    profile_free(profile);
}

static void test_later_release(void)
{
    /* `pause` has gained a text and a field of a new type, and the event 200 is new. */
    struct log log = start_log(BYTES("\x11\x01p\x06" "\x04\x01r" "\x04\x01g" "\x01\x01k" "\x01\x01j" "\x81\x01s" "\x7F\x01t"
                                     "\xC8\x01\x01n\x01" "\xFF\x01u"));
    add_events(&log, 0, 0, BYTES("\x11\x05\x00\x00\x00\x02hi\x09" "\xC8\x03xyz" "\x11\x06\x00\x00\x00\x00\x00"), BYTES(""));
    struct profile *profile = finish_and_read(&log);
    g_assert_true(profile_is_complete(profile));
    g_assert_cmpuint(profile->collector.other_pauses_ns, ==, 110);
    g_assert_cmpuint(((struct recording *)profile->recordings->pdata[0])->unknown_events, ==, 1);
    profile_free(profile);
}

static void test_earlier_release(void)
{
    /* `gc` ends after its first optional field. */
    struct log log = start_log(BYTES("\x10\x02gc\x04" "\x01\x01g" "\x04\x01p" "\x01\x01h" "\x03\x01z"));
    add_events(&log, 0, 0, BYTES("\x10\x01\x02\x64\x01"), BYTES(""));
    struct profile *profile = finish_and_read(&log);
    const struct collection *gc = &g_array_index(profile->collector.collections, struct collection, 0);
    g_assert_cmpuint(gc->heap_bytes, ==, 100);
    g_assert_cmpuint(gc->heaps[0], ==, 0);
    g_assert_cmpuint(gc->heaps[HEAP_COUNT - 1], ==, FIELD_ABSENT);
    profile_free(profile);
}

/* The fields of `gc`, as they were added. */
#define GC_BEFORE_POH "\x01\x00" "\x04\x00" "\x01\x00" "\x03\x00" "\x03\x00" "\x03\x00" "\x03\x00"
#define GC_BEFORE_PROMOTED GC_BEFORE_POH "\x03\x00" "\x01\x00" "\x01\x00" "\x01\x00"
#define GC_TODAY GC_BEFORE_PROMOTED "\x03\x00" "\x03\x00" "\x03\x00" "\x03\x00" "\x03\x00" "\x04\x00" \
    "\x01\x00" "\x01\x00" "\x03\x00"

/* ROW is written twice, as the second is read rightly only if the first was left at its end. */
static void assert_gc_json(struct wire_input schema, struct wire_input row, const char *heaps, const char *promoted)
{
    struct log log = start_log(schema);
    g_autoptr(GByteArray) rows = g_byte_array_new();
    for (int i = 0; i < 2; i++)
        g_byte_array_append(rows, row.at, (guint)(row.end - row.at));
    add_events(&log, 0, 0, (struct wire_input){rows->data, rows->data + rows->len}, BYTES(""));
    struct profile *profile = finish_and_read(&log);
    g_assert_true(profile_is_complete(profile));
    g_autoptr(JsonObject) root = json_object_new();
    json_add_collections(root, profile, G_MAXUINT);
    JsonArray *list = json_object_get_array_member(root, "gc");
    g_assert_cmpuint(json_array_get_length(list), ==, 2);
    for (guint i = 0; i < 2; i++) {
        JsonObject *gc = json_array_get_object_element(list, i);
        g_autofree char *its_heaps = json_to_string(json_object_get_member(gc, "heaps"), FALSE);
        g_autofree char *its_promoted = json_to_string(json_object_get_member(gc, "promoted"), FALSE);
        g_assert_cmpstr(its_heaps, ==, heaps);
        g_assert_cmpstr(its_promoted, ==, promoted);
    }
    profile_free(profile);
}

static void test_gc_rows_of_every_length(void)
{
#define ROW_BEFORE_POH "\x10\x02\x05\x0A" "\x02\x03\x04\x05"
#define ROW_BEFORE_PROMOTED ROW_BEFORE_POH "\x01" "\x00\x00\x00"
#define ROW_TODAY ROW_BEFORE_PROMOTED "\x01\x07\x08\x09\x0A" "\x00" "\x00\x00\x00"
    const char *heaps = "{\"gen0\":1,\"gen1\":2,\"gen2\":3,\"loh\":4,\"poh\":0}";
    const char *promoted = "{\"gen0\":0,\"gen1\":6,\"gen2\":7,\"loh\":8,\"poh\":9}";
    assert_gc_json(BYTES("\x10\x02gc\x07" GC_BEFORE_POH), BYTES(ROW_BEFORE_POH),
                   "{\"gen0\":1,\"gen1\":2,\"gen2\":3,\"loh\":4}", "{}");
    assert_gc_json(BYTES("\x10\x02gc\x0B" GC_BEFORE_PROMOTED), BYTES(ROW_BEFORE_PROMOTED), heaps, "{}");
    assert_gc_json(BYTES("\x10\x02gc\x14" GC_TODAY), BYTES(ROW_TODAY), heaps, promoted);
    /* Here this reader is the old one: a sixth heap has been appended. */
    assert_gc_json(BYTES("\x10\x02gc\x16" GC_TODAY "\x03\x00" "\x03\x00"), BYTES(ROW_TODAY "\x90\x10" "\x10"),
                   heaps, promoted);
}

static void test_ids_hold_within_an_epoch(void)
{
    struct log log = start_log(BYTES(""));
    add_events(&log, 0, 0, BYTES("\x07\x01\x03Old\x00"), BYTES(""));
    add_events(&log, 1, 0, BYTES("\x07\x01\x04New\xFF\x00"), BYTES(""));
    add_events(&log, 1, 1, BYTES("\x19\x01\x01\x00\x00" "\x19\x01\x01\x00\x00" "\x19\x01\x01\x00\x00"), BYTES(""));
    add_events(&log, 0, 2, BYTES("\x19\x01\x01\x00\x00" "\x19\x01\x01\x00\x00" "\x19\x02\x01\x00\x00"), BYTES(""));
    struct profile *profile = finish_and_read(&log);
    g_autoptr(GPtrArray) rows =
        rank_classes(profile->tallies[TOPIC_EXCEPTIONS], profile->catalog, MEASURE_COUNT);
    static const char *const names[] = {"New\xEF\xBF\xBD", "Old", "[unknown]"};
    g_assert_cmpuint(rows->len, ==, G_N_ELEMENTS(names));
    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpstr(((struct row *)rows->pdata[i])->symbol->name, ==, names[i]);
    g_assert_false(profile_is_complete(profile));
    profile_free(profile);
}

/* pid, start, arch, runtime, options, command, program, host and the recording's id. */
#define PROCESS_ROW(options) "\x01" "\x07" "\x00" "\x03x86" "\x04mono" options "\x03run" "\x03run" "\x06venice" "\x03r42" "\x04/run"
#define FACT_ROWS \
    "\x3F" "\x04tier" "\x03web" \
    "\x3F" "\x04zone" "\x02" "b2" \
    "\x3E" "\x02gc" "\x00" \
    "\x3E" "\x06sample" "\x03" "250" \
    "\x3E" "\x06rotate" "\x04" "100B" \
    "\x3E" "\x06rotate" "\x04" "60ms"

static struct profile *read_shared_rows(struct wire_input rows)
{
    struct log log = start_log(BYTES(""));
    add_events(&log, 0, 0, rows, BYTES(""));
    return finish_and_read(&log);
}

/* The rows come twice, as they do when two pieces of a rotated log are read. The text of the
 * options contradicts the settings, so that it shows which of them is used. */
static struct profile *read_log_with_facts(void)
{
#define CONTRARY_OPTIONS "\x15sample=7,callspec=all"
    return read_shared_rows(BYTES(PROCESS_ROW(CONTRARY_OPTIONS) FACT_ROWS PROCESS_ROW(CONTRARY_OPTIONS) FACT_ROWS));
}

static struct profile *read_log_without_settings(void)
{
    return read_shared_rows(BYTES(PROCESS_ROW("\x23sample=3, CallSpec=all,sample='700'")));
}

static struct profile *read_log_with_callspec_setting(void)
{
    return read_shared_rows(BYTES(PROCESS_ROW("\x00") "\x3E" "\x08" "callspec" "\x03" "all"));
}

/* clang-format on */

static const struct recording *first_recording(const struct profile *profile)
{
    return g_ptr_array_index(profile->recordings, 0);
}

typedef void report_writer(FILE *out, const struct profile *profile,
                           const struct report_view *view);

static char *report_text(const struct profile *profile, report_writer *write_report)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    write_report(out, profile, &(struct report_view){.topics = ALL_TOPICS, .rows = G_MAXUINT});
    fclose(out);
    return text;
}

static void assert_log_key(const struct profile *profile, const char *key, const char *expected)
{
    g_autofree char *text = report_text(profile, print_json_report);
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonArray *logs = json_object_get_array_member(json_node_get_object(root), "logs");
    g_autofree char *value =
        json_to_string(json_object_get_member(json_array_get_object_element(logs, 0), key), FALSE);
    g_assert_cmpstr(value, ==, expected);
}

static void test_facts_in_json(void)
{
    struct profile *profile = read_log_with_facts();
    g_assert_true(profile_is_complete(profile));
    assert_log_key(profile, "host", "\"venice\"");
    assert_log_key(profile, "recording", "\"r42\"");
    assert_log_key(profile, "labels", "{\"tier\":\"web\",\"zone\":\"b2\"}");
    assert_log_key(profile, "settings",
                   "{\"gc\":\"\",\"sample\":\"250\",\"rotate\":\"100B,60ms\"}");
    profile_free(profile);
}

static void test_facts_in_text(void)
{
    struct profile *profile = read_log_with_facts();
    g_autofree char *text = report_text(profile, print_text_report);
    g_assert_nonnull(strstr(text, "pid 7 on host venice,"));
    g_assert_nonnull(strstr(text, "\n  Labels       tier=web, zone=b2\n"));
    g_assert_null(strstr(text, "r42"));
    profile_free(profile);
}

static void test_pprof_has_labels_but_no_host(void)
{
    struct profile *profile = read_log_with_facts();
    g_autofree char *packed = NULL;
    size_t packed_size = 0;
    FILE *out = open_memstream(&packed, &packed_size);
    write_pprof(out, profile, &(struct export){.metric = metric_named("cpu")});
    fclose(out);

    char bytes[4096];
    gsize used = 0;
    gsize size = 0;
    g_autoptr(GZlibDecompressor) gunzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    GConverterResult result =
        g_converter_convert(G_CONVERTER(gunzip), packed, packed_size, bytes, sizeof bytes,
                            G_CONVERTER_INPUT_AT_END, &used, &size, NULL);
    g_assert_cmpint(result, ==, G_CONVERTER_FINISHED);
    g_assert_nonnull(memmem(bytes, size, "label: tier=web", strlen("label: tier=web")));
    g_assert_null(memmem(bytes, size, "venice", strlen("venice")));
    profile_free(profile);
}

static void test_settings_replace_the_option_text(void)
{
    struct profile *profile = read_log_with_facts();
    g_assert_cmpuint(recording_sample_hertz(first_recording(profile), FALSE), ==, 250);
    g_assert_null(recording_setting(first_recording(profile), "callspec"));
    profile_free(profile);
}

static void test_facts_are_not_events(void)
{
    struct profile *profile = read_log_with_facts();
    g_assert_cmpuint(first_recording(profile)->event_count, ==, 2);
    profile_free(profile);
}

static void test_notes_follow_the_settings(void)
{
    struct profile *profile = read_log_with_callspec_setting();
    g_autoptr(GPtrArray) notes = profile_notes(profile);
    g_assert_cmpuint(notes->len, ==, 1);
    g_assert_cmpstr(g_ptr_array_index(notes, 0), ==,
                    "callspec= selected no method that was called");
    profile_free(profile);
}

static void test_settings_of_an_older_log(void)
{
    struct profile *profile = read_log_without_settings();
    g_assert_cmpuint(recording_sample_hertz(first_recording(profile), FALSE), ==, 700);
    g_assert_nonnull(recording_setting(first_recording(profile), "callspec"));
    g_assert_null(recording_setting(first_recording(profile), "heapshot"));
    assert_log_key(profile, "settings", "{}");
    profile_free(profile);
}

static void test_lost_events(void)
{
    struct log log = start_log(BYTES(""));
    add_chunk(&log, (struct chunk){.kind = CHUNK_END, .lost_events = 7}, BYTES(""), BYTES(""));
    g_autoptr(GByteArray) bytes = log.bytes;
    struct profile *profile = read_bytes(bytes->data, bytes->len);
    g_assert_false(profile_is_complete(profile));
    g_assert_cmpuint(((struct recording *)profile->recordings->pdata[0])->lost_events, ==, 7);
    profile_free(profile);
}

static void assert_not_complete(const guint8 *bytes, gsize size)
{
    struct profile *profile = read_bytes(bytes, size);
    g_assert_true(!profile || !profile_is_complete(profile));
    if (profile)
        profile_free(profile);
}

static void test_every_cut_and_flip_is_noticed(void)
{
    struct log log = recursive_calls();
    end_log(&log);
    g_autoptr(GByteArray) bytes = log.bytes;
    for (guint at = 0; at < bytes->len; at++) {
        assert_not_complete(bytes->data, at);
        bytes->data[at] ^= (guint8)(1U << at % 8);
        assert_not_complete(bytes->data, bytes->len);
        bytes->data[at] ^= (guint8)(1U << at % 8);
    }
}

static void test_long_names_stay_distinct(void)
{
    g_autofree char *name = g_strnfill(2 * (gsize)LOG_TEXT_LIMIT, 'x');
    static uint8_t first[LOG_TEXT_LIMIT + VARINT_MAX_SIZE];
    static uint8_t second[sizeof first];
    g_assert_cmpint(row_put_text(first, name) - first, ==, LOG_TEXT_LIMIT + 2);
    name[strlen(name) - 1] = 'y';
    row_put_text(second, name);
    g_assert_cmpint(memcmp(first, second, sizeof first), !=, 0);
}

/* A few kilobytes that would open one call too many. */
static void test_depth_limit(void)
{
    enum {
        CALLS = 666667
    };
    struct log log = recursive_calls();
    g_autofree guint8 *rows = g_malloc(2 * CALLS);
    for (gsize i = 0; i < CALLS; i++)
        memcpy(rows + 2 * i, (const guint8[]){EVENT_enter, 1}, 2);
    for (guint64 i = 0; i < 3; i++)
        add_chunk(&log,
                  (struct chunk){.kind = CHUNK_EVENTS, .thread = 2, .position = i * 2 * CALLS},
                  (struct wire_input){rows, rows + 2 * CALLS}, BYTES(""));
    g_assert_null(finish_and_read(&log));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reader/call-times", test_call_times);
    g_test_add_func("/reader/later-release", test_later_release);
    g_test_add_func("/reader/earlier-release", test_earlier_release);
    g_test_add_func("/reader/gc-rows-of-every-length", test_gc_rows_of_every_length);
    g_test_add_func("/reader/ids-hold-within-an-epoch", test_ids_hold_within_an_epoch);
    g_test_add_func("/reader/lost-events", test_lost_events);
    g_test_add_func("/reader/every-cut-and-flip-is-noticed", test_every_cut_and_flip_is_noticed);
    g_test_add_func("/reader/long-names-stay-distinct", test_long_names_stay_distinct);
    g_test_add_func("/reader/depth-limit", test_depth_limit);
    g_test_add_func("/reader/facts-in-json", test_facts_in_json);
    g_test_add_func("/reader/facts-in-text", test_facts_in_text);
    g_test_add_func("/reader/pprof-has-labels-but-no-host", test_pprof_has_labels_but_no_host);
    g_test_add_func("/reader/settings-replace-the-option-text",
                    test_settings_replace_the_option_text);
    g_test_add_func("/reader/facts-are-not-events", test_facts_are_not_events);
    g_test_add_func("/reader/notes-follow-the-settings", test_notes_follow_the_settings);
    g_test_add_func("/reader/settings-of-an-older-log", test_settings_of_an_older_log);
    return g_test_run();
}
