/* Field numbers are those of pprof's profile.proto. Repeated fields may come in any order, so each
 * part is compressed as soon as it is made. */
#include "decoder/outputs/export/pprof.h"

#include "decoder/analyses/caveats.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/export/frame_table.h"
#include "format/wire.h"

#include <gio/gio.h>
#include <string.h>

/* A field's key is its number, followed by its wire type. */
enum {
    WIRE_TYPE_BITS = 3,
    WIRE_TYPE_VARINT = 0,
    WIRE_TYPE_COUNTED = 2,
};

enum field_number {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE = 5,
    PAIR_FIRST = 1,
    PAIR_SECOND = 2, /* of a value type, a label and a line */
};

struct writer {
    GOutputStream *gzip;
    GHashTable *strings;
    GPtrArray *types; /* the struct metric of each sample type */
    topic_set topics; /* those that have a sample type */
    struct frame_table frames;
};

static void add_varint(GByteArray *message, guint64 value)
{
    guint8 bytes[VARINT_MAX_SIZE];
    g_byte_array_append(message, bytes, (guint)(wire_put_varint(bytes, value) - bytes));
}

static GByteArray *add_number(GByteArray *message, enum field_number field, guint64 value)
{
    add_varint(message, (guint64)field << WIRE_TYPE_BITS | WIRE_TYPE_VARINT);
    add_varint(message, MIN(value, G_MAXINT64));
    return message;
}

/* Takes over PART. */
static GByteArray *add_part(GByteArray *message, enum field_number field, GByteArray *part)
{
    add_varint(message, (guint64)field << WIRE_TYPE_BITS | WIRE_TYPE_COUNTED);
    add_varint(message, part->len);
    g_byte_array_append(message, part->data, part->len);
    g_byte_array_unref(part);
    return message;
}

static GByteArray *new_pair(guint64 first, guint64 second)
{
    return add_number(add_number(g_byte_array_new(), PAIR_FIRST, first), PAIR_SECOND, second);
}

static void put_fields(struct writer *writer, GByteArray *fields)
{
    g_output_stream_write_all(writer->gzip, fields->data, fields->len, NULL, NULL, NULL);
    g_byte_array_unref(fields);
}

static void put_part(struct writer *writer, enum field_number field, GByteArray *part)
{
    put_fields(writer, add_part(g_byte_array_new(), field, part));
}

static void put_number(struct writer *writer, enum field_number field, guint64 value)
{
    put_fields(writer, add_number(g_byte_array_new(), field, value));
}

/* pprof prints its strings as they are, so they are escaped here. */
static guint64 string_number(struct writer *writer, const char *text)
{
    gpointer number;
    if (g_hash_table_lookup_extended(writer->strings, text, NULL, &number))
        return GPOINTER_TO_UINT(number);
    GString *escaped = g_string_new(NULL);
    append_escaped(escaped, text, "");
    put_part(writer, PROFILE_STRING, g_bytes_unref_to_array(g_string_free_to_bytes(escaped)));
    g_hash_table_insert(writer->strings, g_strdup(text),
                        GUINT_TO_POINTER(g_hash_table_size(writer->strings)));
    return g_hash_table_size(writer->strings) - 1;
}

static GByteArray *new_text_pair(struct writer *writer, const char *first, const char *second)
{
    guint64 first_number = string_number(writer, first);
    return new_pair(first_number, string_number(writer, second));
}

static GByteArray *new_value_type(struct writer *writer, const struct metric *metric)
{
    static const char *const units[MEASURE_LIMIT] = {"count", "bytes", "nanoseconds"};
    return new_text_pair(writer, metric->pprof_type, units[metric->measure]);
}

/* By pprof's custom, a count comes before the amount that goes with it. */
static void put_topic_types(struct writer *writer, const struct topic *topic)
{
    for (enum measure measure = 0; measure < MEASURE_LIMIT; measure++) {
        for (const struct metric *metric = topic->metrics; metric < topic->metrics + METRIC_LIMIT;
             metric++) {
            if (!metric->pprof_type || metric->measure != measure)
                continue;
            g_ptr_array_add(writer->types, (gpointer)metric);
            writer->topics |= TOPIC_BIT(topic->id);
            put_part(writer, PROFILE_SAMPLE_TYPE, new_value_type(writer, metric));
        }
    }
}

/* pprof compares and merges only files whose sample types and period type are all the same. So
 * every file has every type, with or without data, and its period is that of the CPU samples. */
static void put_types(struct writer *writer, const struct profile *profile,
                      const struct metric *chosen)
{
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        put_topic_types(writer, topic);
    put_number(writer, PROFILE_DEFAULT_TYPE, string_number(writer, chosen->pprof_type));
    struct amounts cpu = tally_total(profile->tallies[TOPIC_CPU]);
    put_part(writer, PROFILE_PERIOD_TYPE, new_value_type(writer, topics[TOPIC_CPU].metrics));
    put_number(writer, PROFILE_PERIOD, cpu.of[MEASURE_NS] / MAX(cpu.of[MEASURE_COUNT], 1));
}

static void put_sample(struct writer *writer, const struct cell *cell, const struct topic *topic)
{
    GByteArray *locations = g_byte_array_new();
    const GArray *numbers = frame_table_number(&writer->frames, cell);
    for (guint i = 0; i < numbers->len; i++)
        add_varint(locations, g_array_index(numbers, guint, i) + 1);
    GByteArray *values = g_byte_array_new();
    for (guint i = 0; i < writer->types->len; i++) {
        const struct metric *type = g_ptr_array_index(writer->types, i);
        add_varint(values, topic_has_metric(topic, type)
                               ? MIN(cell->amounts.of[type->measure], G_MAXINT64)
                               : 0);
    }
    GByteArray *sample =
        add_part(add_part(g_byte_array_new(), SAMPLE_LOCATIONS, locations), SAMPLE_VALUES, values);
    g_autofree char *thread = thread_label(cell->thread);
    g_autofree char *pid = g_strdup_printf("%" G_GUINT64_FORMAT, cell->thread->recording->pid);
    add_part(sample, SAMPLE_LABEL, new_text_pair(writer, "thread", thread));
    add_part(sample, SAMPLE_LABEL, new_text_pair(writer, "pid", pid));
    if (cell->route)
        add_part(sample, SAMPLE_LABEL, new_text_pair(writer, "route", cell->route->name));
    put_part(writer, PROFILE_SAMPLE, sample);
}

/* A function has no system name, or pprof would take `<>` in it for C++ and shorten it. */
static void put_function(struct writer *writer, const struct symbol *method,
                         const struct location *any_line)
{
    GByteArray *function = add_number(g_byte_array_new(), FUNCTION_ID, method->index + 1);
    add_number(function, FUNCTION_NAME, string_number(writer, method->distinct_name));
    if (method->start || any_line)
        add_number(function, FUNCTION_FILE,
                   string_number(writer, (method->start ? method->start : any_line)->file));
    put_part(writer, PROFILE_FUNCTION,
             add_number(function, FUNCTION_START_LINE, method->start ? method->start->line : 0));
}

static void put_frames(struct writer *writer, const struct catalog *catalog)
{
    g_autofree guint8 *is_written = g_new0(guint8, catalog->symbols->len);
    for (guint i = 0; i < writer->frames.frames->len; i++) {
        const struct frame *frame = g_ptr_array_index(writer->frames.frames, i);
        const struct location *place = frame->location ? frame->location : frame->method->start;
        if (!is_written[frame->method->index])
            put_function(writer, frame->method, frame->location);
        is_written[frame->method->index] = TRUE;
        GByteArray *location =
            add_number(add_number(g_byte_array_new(), LOCATION_ID, i + 1), LOCATION_MAPPING, 1);
        put_part(writer, PROFILE_LOCATION,
                 add_part(location, LOCATION_LINE,
                          new_pair(frame->method->index + 1, place ? place->line : 0)));
    }
}

/* Adds "label: KEY=VALUE" for each label that is not among the COMMENTS yet. */
static void add_labels(GPtrArray *comments, const struct recording *recording)
{
    for (guint i = 0; i < recording->labels->len; i++) {
        const struct named_value *label = &g_array_index(recording->labels, struct named_value, i);
        g_autofree char *comment = g_strdup_printf("label: %s=%s", label->name, label->value);
        if (!g_ptr_array_find_with_equal_func(comments, comment, g_str_equal, NULL))
            g_ptr_array_add(comments, g_steal_pointer(&comment));
    }
}

static void put_run(struct writer *writer, const struct profile *profile)
{
    guint64 start_ns = G_MAXUINT64;
    guint64 end_ns = 0;
    for (guint i = 0; i < profile->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(profile->recordings, i);
        guint64 from_ns = recording->start_unix_ns + profile->filter->from_ns;
        start_ns = MIN(start_ns, from_ns);
        end_ns = MAX(end_ns, from_ns + filter_overlap(profile->filter, 0, recording->duration_ns));
    }
    put_number(writer, PROFILE_TIME, start_ns);
    put_number(writer, PROFILE_DURATION, end_ns - start_ns);
    GByteArray *mapping =
        add_number(add_number(g_byte_array_new(), MAPPING_ID, 1), MAPPING_HAS_FUNCTIONS, TRUE);
    put_part(writer, PROFILE_MAPPING,
             add_number(mapping, MAPPING_FILE, string_number(writer, "logprof")));

    g_autoptr(GPtrArray) comments = profile_problems(profile);
    g_ptr_array_extend_and_steal(comments, profile_notes(profile));
    for (guint i = 0; i < profile->recordings->len; i++)
        add_labels(comments, g_ptr_array_index(profile->recordings, i));
    for (guint i = 0; i < comments->len; i++)
        put_number(writer, PROFILE_COMMENT, string_number(writer, g_ptr_array_index(comments, i)));
}

void write_pprof(FILE *out, struct profile *profile, const struct export *export)
{
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GZlibCompressor) compressor =
        g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
    g_autoptr(GOutputStream) gzip = g_converter_output_stream_new(memory, G_CONVERTER(compressor));
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    struct writer writer = {gzip, strings, types, 0, frame_table_new(profile->catalog)};
    string_number(&writer, "");
    put_types(&writer, profile, export->metric);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        if (!(writer.topics & TOPIC_BIT(topic->id)))
            continue;
        const GPtrArray *cells = profile->tallies[topic->id]->cells;
        for (guint i = 0; i < cells->len; i++)
            put_sample(&writer, g_ptr_array_index(cells, i), topic);
    }
    put_frames(&writer, profile->catalog);
    put_run(&writer, profile);
    frame_table_clear(&writer.frames);
    g_output_stream_close(gzip, NULL, NULL);
    fwrite(g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(memory)), 1,
           g_memory_output_stream_get_data_size(G_MEMORY_OUTPUT_STREAM(memory)), out);
}
