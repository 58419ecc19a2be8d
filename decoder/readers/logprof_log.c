#include "decoder/readers/logprof_log.h"

#include "decoder/model/error.h"
#include "decoder/readers/chunks.h"
#include "decoder/readers/id_tables.h"
#include "decoder/symbols/native.h"
#include "format/schema.h"
#include "format/steps.h"

#include <inttypes.h>
#include <string.h>

/* How to read one kind of row, from the log's schema and ours. */
struct row_plan {
    struct stored_event stored;
    guint8 known_count; /* fields that this release has, whether the log does or not */
    guint8 known_types[EVENT_FIELD_LIMIT];
    gboolean is_known;
};

struct reader {
    struct catalog *catalog;
    struct native_symbols *natives;
    struct recording *recording;
    struct event_sink sink;
    struct chunk_reader chunks;
    struct id_tables ids;
    struct row_plan plans[EVENT_CODE_LIMIT];
    gboolean has_schema;
    GArray *positions; /* by thread index: where the thread's next chunk should start */
    GString *texts[EVENT_FIELD_LIMIT];
    GHashTable *origins;
    struct steps steps;
    const struct thread *stepping_thread; /* null from a gap in its stream to the next gc_begin */
    struct site unknown_site;
    struct frame unknown_frame;
    guint64 undefined_ids;
    struct event event;
};

gboolean logprof_log_recognize(struct input *input)
{
    gsize available;
    const guint8 *bytes = input_peek(input, LOG_MAGIC_SIZE, &available);
    return available >= LOG_MAGIC_SIZE && memcmp(bytes, LOG_MAGIC, LOG_MAGIC_SIZE) == 0;
}

static gboolean read_schema(struct reader *reader, struct wire_input bytes)
{
    struct stored_event stored[EVENT_CODE_LIMIT];
    if (!schema_decode(bytes, stored))
        return FALSE;
    for (guint code = 0; code < EVENT_CODE_LIMIT; code++) {
        const struct event_schema *known = &log_schema[code];
        struct row_plan *plan = &reader->plans[code];
        *plan = (struct row_plan){.stored = stored[code], .is_known = known->name != NULL};
        for (; known->name && known->fields[plan->known_count].name; plan->known_count++)
            plan->known_types[plan->known_count] = (guint8)known->fields[plan->known_count].type;
    }
    return TRUE;
}

static void assume_own_schema(struct reader *reader)
{
    guint8 bytes[SCHEMA_MAX_SIZE];
    reader->has_schema =
        read_schema(reader, (struct wire_input){bytes, bytes + schema_encode(bytes)});
    recording_add_problem(reader->recording,
                          "the list of event kinds is damaged; this release's was assumed");
}

static inline gconstpointer resolve(struct reader *reader, enum id_kind kind, guint64 id,
                                    gconstpointer stand_in)
{
    gconstpointer meaning = id_tables_find(&reader->ids, kind, id);
    if (G_LIKELY(meaning))
        return meaning;
    reader->undefined_ids += id != 0;
    return stand_in;
}

/* A field that an older log lacks reads as if it were zero. */
static inline union field interpret(struct reader *reader, enum field_type type, guint64 value)
{
    struct catalog *catalog = reader->catalog;
    switch (type) {
    case FIELD_FRAME:
        return (union field){.pointer = resolve(reader, ID_FRAME, value, &reader->unknown_frame)};
    case FIELD_SITE:
        return (union field){.pointer = resolve(reader, ID_SITE, value, &reader->unknown_site)};
    case FIELD_CLASS:
        return (union field){.pointer = resolve(reader, ID_CLASS, value, catalog->unknown)};
    case FIELD_STACK:
        return (union field){.pointer = resolve(reader, ID_STACK, value, catalog->cut)};
    case FIELD_IMAGE:
        return (union field){.pointer = resolve(reader, ID_IMAGE, value, NULL)};
    case FIELD_ORIGIN: /* it may have been defined in an earlier piece of a rotated log */
        return (union field){
            .pointer =
                value ? g_hash_table_lookup(reader->origins, GSIZE_TO_POINTER(value)) : NULL};
    case FIELD_REAL:
        return (union field){.real = wire_to_real(value)};
    case FIELD_THREAD:
        return (union field){
            .pointer = recording_thread(reader->recording, catalog, value, reader->event.time_ns)};
    case FIELD_OPTIONAL:
        return (union field){.number = value - 1};
    case FIELD_DURATION:
        return (union field){.number = clock_map_duration(&reader->chunks.clock, value)};
    case FIELD_TEXT:
        return (union field){.pointer = ""};
    default:
        return (union field){.number = value};
    }
}

static gboolean read_counted_field(struct reader *reader, struct wire_input *rows, guint index)
{
    struct wire_input bytes;
    if (!wire_get_counted(rows, &bytes))
        return FALSE;
    if (!reader->texts[index])
        reader->texts[index] = g_string_new(NULL);
    GString *text = g_string_truncate(reader->texts[index], 0);
    g_string_append_len(text, (const char *)bytes.at, bytes.end - bytes.at);
    reader->event.as.fields[index].pointer = text->str;
    return TRUE;
}

static inline gboolean read_fields(struct reader *reader, const struct row_plan *plan,
                                   struct wire_input *rows)
{
    union field *fields = reader->event.as.fields;
    guint index = 0;
    for (; index < plan->stored.field_count; index++) {
        guint64 value;
        if (plan->stored.types[index] & FIELD_COUNTED) {
            if (!read_counted_field(reader, rows, index))
                return FALSE;
        } else if (!wire_get_varint(rows, &value)) {
            return FALSE;
        } else if (index < plan->known_count) {
            fields[index] = interpret(reader, plan->known_types[index], value);
        }
    }
    for (; index < plan->known_count; index++)
        fields[index] = interpret(reader, plan->known_types[index], 0);
    return TRUE;
}

static struct symbol *named(struct reader *reader, const char *name, const struct image *image)
{
    return catalog_symbol(reader->catalog, name, image ? image->name : "");
}

static gboolean define_frame(struct reader *reader, guint64 id, struct frame frame)
{
    return id_tables_define(&reader->ids, ID_FRAME, id, g_memdup2(&frame, sizeof frame));
}

static gboolean define_method(struct reader *reader, const struct event *event)
{
    struct symbol *method = named(reader, event->as.method.name, event->as.method.image);
    if (!method->start)
        method->start =
            catalog_location(reader->catalog, event->as.method.file, event->as.method.line);
    return define_frame(reader, event->as.method.id, (struct frame){method, NULL});
}

static void describe_process(struct reader *reader, const struct event *event)
{
    struct recording *recording = reader->recording;
    recording->pid = event->as.process.pid;
    recording->start_unix_ns = event->as.process.start_unix_ns;
    recording->arch = catalog_text(reader->catalog, event->as.process.arch);
    recording->runtime = catalog_text(reader->catalog, event->as.process.runtime);
    recording->options = catalog_text(reader->catalog, event->as.process.options);
    recording->command = catalog_text(reader->catalog, event->as.process.command);
}

/* Returns FALSE if the event's addresses cannot be known. */
static inline gboolean take_steps(struct reader *reader, struct event *event)
{
    struct steps *steps = &reader->steps;
    __typeof__(event->as) *as = &event->as;
    if (event->code == EVENT_move) {
        as->move.from = step_by(&steps->from, as->move.from, ADDRESS_UNIT);
        as->move.to = step_by(&steps->to, as->move.to, ADDRESS_UNIT);
    } else if (event->code == EVENT_object) {
        as->object.address = step_by(&steps->address, as->object.address, ADDRESS_UNIT);
        steps->class = as->object.class;
        steps->offset = 0;
    } else {
        as->reference.offset = step_by(&steps->offset, as->reference.offset, OFFSET_UNIT);
        as->reference.target = step_by(steps_target(steps), as->reference.target, ADDRESS_UNIT);
    }
    return event->thread == reader->stepping_thread;
}

/* Definitions stay in the reader; everything else goes to the sink. Fails on a bad definition. */
static inline gboolean dispatch(struct reader *reader, struct event *event)
{
    struct id_tables *ids = &reader->ids;
    struct catalog *catalog = reader->catalog;
    const __typeof__(event->as) *as = &event->as;
    switch (event->code) {
    case EVENT_image:
        return id_tables_define(
            ids, ID_IMAGE, as->image.id,
            catalog_image(catalog, (struct image){as->image.name, as->image.path, as->image.mvid}));
    case EVENT_method:
        return define_method(reader, event);
    case EVENT_line_frame:
        return define_frame(
            reader, as->line_frame.id,
            (struct frame){as->line_frame.method->method,
                           catalog_location(catalog, as->line_frame.file, as->line_frame.line)});
    case EVENT_native_frame:
        return define_frame(reader, as->native_frame.id,
                            native_symbols_frame(reader->natives, reader->recording,
                                                 as->native_frame.library, as->native_frame.address,
                                                 as->native_frame.function));
    case EVENT_class:
        return id_tables_define(ids, ID_CLASS, as->class.id,
                                named(reader, as->class.name, as->class.image));
    case EVENT_stack: {
        const struct stack *parent =
            resolve(reader, ID_STACK, as->stack.id - as->stack.parent_distance, catalog->cut);
        return id_tables_define(ids, ID_STACK, as->stack.id,
                                catalog_stack_at(catalog, parent, *as->stack.frame));
    }
    case EVENT_site: {
        struct site site = {as->site.class, as->site.stack, as->site.size};
        if (as->site.origin)
            g_hash_table_insert(reader->origins, GSIZE_TO_POINTER(as->site.origin),
                                g_memdup2(&site, sizeof site));
        return id_tables_define(ids, ID_SITE, as->site.id, g_memdup2(&site, sizeof site));
    }
    case EVENT_epoch_end:
        id_tables_end(ids, (guint32)as->epoch_end.epoch);
        return TRUE;
    case EVENT_gc_begin:
        reader->steps = (struct steps){0};
        reader->stepping_thread = event->thread;
        break;
    case EVENT_move:
    case EVENT_object:
    case EVENT_reference:
        if (!take_steps(reader, event))
            return TRUE;
        break;
    case EVENT_process:
        describe_process(reader, event);
        break;
    case EVENT_thread:
        recording_list_thread(reader->recording, as->thread.thread);
        as->thread.thread->tid = as->thread.tid;
        as->thread.thread->name = catalog_text(catalog, as->thread.name);
        break;
    case EVENT_notice:
        recording_add_note(reader->recording, g_utf8_make_valid(as->notice.text, -1));
        break;
    case EVENT_stopped:
        g_array_append_vals(
            reader->recording->stops,
            &(struct stop){event->time_ns, catalog_text(catalog, as->stopped.events)}, 1);
        break;
    case EVENT_thread_end:
        event->thread->end_ns = event->time_ns;
        break;
    default:
        break;
    }
    reader->recording->event_count++;
    reader->sink.take(event, reader->sink.data);
    return TRUE;
}

/* The next mark of a chunk. Past the last one, OFFSET is beyond every row. */
struct mark {
    guint64 offset;
    guint64 ticks;
};

static inline void read_mark(struct wire_input *marks, struct mark *mark)
{
    guint64 bytes;
    guint64 ticks;
    if (wire_get_varint(marks, &bytes) && wire_get_varint(marks, &ticks))
        *mark = (struct mark){mark->offset + bytes, mark->ticks + ticks};
    else
        mark->offset = G_MAXUINT64;
}

static gboolean read_rows(struct reader *reader)
{
    struct chunk_reader *chunks = &reader->chunks;
    struct event *event = &reader->event;
    struct wire_input rows = chunks->rows;
    struct mark mark = {-chunks->chunk.mark_lead, chunks->chunk.mark_ticks};
    read_mark(&chunks->marks, &mark);
    while (rows.at < rows.end) {
        while (mark.offset <= (guint64)(rows.at - chunks->rows.at)) {
            event->time_ns = clock_map_time(&chunks->clock, mark.ticks);
            read_mark(&chunks->marks, &mark);
        }
        event->code = *rows.at++;
        const struct row_plan *plan = &reader->plans[event->code];
        if (!plan->stored.declared || !read_fields(reader, plan, &rows))
            return FALSE;
        if (G_UNLIKELY(!plan->is_known))
            reader->recording->unknown_events++;
        else if (!dispatch(reader, event))
            return FALSE;
    }
    return TRUE;
}

static void send_gap(struct reader *reader)
{
    if (reader->event.thread == reader->stepping_thread)
        reader->stepping_thread = NULL;
    reader->event.code = EVENT_GAP;
    reader->sink.take(&reader->event, reader->sink.data);
}

static void read_event_chunk(struct reader *reader)
{
    const struct chunk *chunk = &reader->chunks.chunk;
    struct event *event = &reader->event;
    event->time_ns = clock_map_time(&reader->chunks.clock, chunk->mark_ticks);
    event->thread =
        recording_thread(reader->recording, reader->catalog, chunk->thread, event->time_ns);
    g_array_set_size(reader->positions, reader->catalog->thread_count);
    guint64 *position = &g_array_index(reader->positions, guint64, event->thread->index);
    if (*position != chunk->position)
        send_gap(reader);
    *position = chunk->position + chunk->rows_size;

    id_tables_select(&reader->ids, (guint32)chunk->epoch);
    if (!read_rows(reader)) {
        recording_add_problem(reader->recording,
                              "the chunk at byte %" PRIu64 " has a malformed event; the rest of "
                              "that chunk is missing",
                              reader->chunks.chunk_offset);
        send_gap(reader);
    }
}

static void read_chunks(struct reader *reader)
{
    struct chunk_reader *chunks = &reader->chunks;
    while (chunk_reader_next(chunks)) {
        if (chunks->chunk.kind == CHUNK_SCHEMA && !reader->has_schema) {
            reader->has_schema = read_schema(reader, chunks->rows);
        } else if (chunks->chunk.kind == CHUNK_EVENTS) {
            if (!reader->has_schema)
                assume_own_schema(reader);
            read_event_chunk(reader);
        }
    }

    struct recording *recording = reader->recording;
    recording->duration_ns = clock_map_latest(&chunks->clock);
    recording->resolution_ns = clock_map_duration(&chunks->clock, 1);
    if (recording->unknown_events > 0)
        recording_add_note(recording,
                           g_strdup_printf("%" PRIu64
                                           " events are of kinds that only a later logprof knows",
                                           recording->unknown_events));
    if (reader->undefined_ids > 0)
        recording_add_problem(recording,
                              "%" PRIu64 " references to names or stacks have no definition, and "
                              "show as [unknown] or [stack cut]",
                              reader->undefined_ids);
    if (recording->lost_events > 0)
        recording_add_problem(recording,
                              "the recorder dropped %" PRIu64 " events, as its output stalled or "
                              "memory ran out; write the log to a local file",
                              recording->lost_events);
}

static gboolean read_preamble(struct input *input, GError **error)
{
    gsize available;
    const guint8 *bytes = input_peek(input, LOG_PREAMBLE_SIZE, &available);
    guint64 version = available < LOG_PREAMBLE_SIZE
                          ? LOG_FORMAT_VERSION
                          : wire_fixed(bytes + LOG_MAGIC_SIZE, LOG_PREAMBLE_SIZE - LOG_MAGIC_SIZE);
    input_skip(input, MIN(available, LOG_PREAMBLE_SIZE));
    return version == LOG_FORMAT_VERSION ||
           FAIL(error,
                "%s has format version %" PRIu64 ", but this logprof reads only version %d; use "
                "the release that wrote it, or a later one",
                input->name, version, LOG_FORMAT_VERSION);
}

gboolean logprof_log_read(struct input *input, const struct reading *reading,
                          struct recording *recording, GError **error)
{
    struct catalog *catalog = reading->catalog;
    if (!read_preamble(input, error))
        return FALSE;

    g_autofree struct reader *reader = g_new0(struct reader, 1);
    reader->catalog = catalog;
    reader->event.recording = reader->recording = recording;
    reader->sink = reading->sink;
    reader->natives = native_symbols_new(catalog, reading->sysroot);
    reader->unknown_frame = (struct frame){catalog->unknown, NULL};
    reader->positions = g_array_new(FALSE, TRUE, sizeof(guint64));
    reader->unknown_site = (struct site){catalog->unknown, catalog->cut, 0};
    reader->origins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    chunk_reader_init(&reader->chunks, input, recording);
    id_tables_init(&reader->ids, catalog);

    read_chunks(reader);

    native_symbols_free(reader->natives);
    id_tables_clear(&reader->ids);
    chunk_reader_clear(&reader->chunks);
    g_array_unref(reader->positions);
    g_hash_table_unref(reader->origins);
    for (guint i = 0; i < EVENT_FIELD_LIMIT; i++)
        if (reader->texts[i])
            g_string_free(reader->texts[i], TRUE);
    return TRUE;
}
