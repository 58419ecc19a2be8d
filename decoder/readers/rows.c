#include "decoder/readers/rows.h"

#include "decoder/model/limits.h"
#include "decoder/model/namesakes.h"
#include "decoder/model/thread_names.h"
#include "decoder/readers/code_definitions.h"
#include "decoder/readers/descriptions.h"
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
    gboolean
        is_simple; /* a call, a return or an allocation, with just the fields of this release */
};

/* What lasts from one chunk of a stream to the next. */
struct stream_state {
    guint64 position; /* where the next chunk should start */
    struct operation operation;
};

struct row_reader {
    struct catalog *catalog;
    struct code_definitions code;
    struct recording *recording;
    struct event_sink sink;
    struct clock_map *clock;
    struct id_tables ids;
    struct row_plan plans[EVENT_CODE_LIMIT];
    gboolean has_schema;
    gboolean is_midway;
    gboolean takes_only_process;
    gboolean has_unknown_starts; /* a stream's first position is no sign of a gap */
    GArray *streams;             /* struct stream_state, by thread index */
    GString *texts[EVENT_FIELD_LIMIT];
    GHashTable *origins;
    struct steps steps;
    const struct thread *stepping_thread; /* whose addresses STEPS decodes; null from a gap in its
                                             stream to the next gc_begin */
    struct site unknown_site;
    struct defined_frame unknown_frame;
    guint64 undefined_ids;
    guint64 next_rename_ns; /* of the thread whose chunk is being read */
    struct event event;
};

static gboolean read_schema(struct row_reader *reader, struct wire_input bytes)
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
        plan->is_simple = (code == EVENT_enter || code == EVENT_leave || code == EVENT_alloc) &&
                          plan->stored.declared && plan->stored.field_count == plan->known_count &&
                          memcmp(plan->stored.types, plan->known_types, plan->known_count) == 0;
    }
    return TRUE;
}

void row_reader_take_schema(struct row_reader *reader, struct wire_input bytes)
{
    reader->has_schema = reader->has_schema || read_schema(reader, bytes);
}

static void assume_own_schema(struct row_reader *reader)
{
    guint8 bytes[SCHEMA_MAX_SIZE];
    reader->has_schema =
        read_schema(reader, (struct wire_input){bytes, bytes + schema_encode(bytes)});
    recording_add_problem(reader->recording,
                          "the list of event kinds is damaged; this release's was assumed");
}

static inline gconstpointer resolve(struct row_reader *reader, enum id_kind kind, guint64 id,
                                    gconstpointer stand_in)
{
    gconstpointer meaning = id_tables_find(&reader->ids, kind, id);
    if (G_LIKELY(meaning))
        return meaning;
    reader->undefined_ids += id != 0;
    return stand_in;
}

/* A field that an older log lacks reads as if it were zero. */
static inline union field interpret(struct row_reader *reader, enum field_type type, guint64 value)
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
        return (union field){.pointer = thread_at(recording_thread(reader->recording, catalog,
                                                                   value, reader->event.time_ns),
                                                  reader->event.time_ns)};
    case FIELD_OPTIONAL:
        return (union field){.number = value - 1};
    case FIELD_DURATION:
        return (union field){.number = clock_map_duration(reader->clock, value)};
    case FIELD_TEXT:
        return (union field){.pointer = ""};
    default:
        return (union field){.number = value};
    }
}

static gboolean read_counted_field(struct row_reader *reader, struct wire_input *rows, guint index,
                                   gboolean is_known)
{
    struct wire_input bytes;
    if (!wire_get_counted(rows, &bytes) || (is_known && bytes.end - bytes.at > LOG_TEXT_LIMIT))
        return FALSE;
    if (!is_known)
        return TRUE;
    if (!reader->texts[index])
        reader->texts[index] = g_string_new(NULL);
    GString *text = g_string_truncate(reader->texts[index], 0);
    g_string_append_len(text, (const char *)bytes.at, bytes.end - bytes.at);
    reader->event.as.fields[index].pointer = text->str;
    return TRUE;
}

static inline gboolean read_fields(struct row_reader *reader, const struct row_plan *plan,
                                   struct wire_input *rows)
{
    union field *fields = reader->event.as.fields;
    guint index = 0;
    for (; index < plan->stored.field_count; index++) {
        guint64 value;
        if (plan->stored.types[index] & FIELD_COUNTED) {
            if (!read_counted_field(reader, rows, index, index < plan->known_count))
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

/* Turns the event's address differences into addresses. Returns FALSE if they cannot be known. */
static inline gboolean take_steps(struct row_reader *reader, struct event *event)
{
    struct steps *steps = &reader->steps;
    __typeof__(event->as) *as = &event->as;
    if (event->code == EVENT_move)
        steps_take_move(steps, &as->move.from, &as->move.to);
    else if (event->code == EVENT_object)
        steps_take_object(steps, as->object.class, &as->object.address);
    else
        steps_take_reference(steps, &as->reference.offset, &as->reference.target);
    return event->thread->first == reader->stepping_thread;
}

/* Definitions stay in the reader; everything else goes to the sink. Fails on a bad definition. */
static inline gboolean dispatch(struct row_reader *reader, struct event *event)
{
    struct id_tables *ids = &reader->ids;
    struct catalog *catalog = reader->catalog;
    const __typeof__(event->as) *as = &event->as;
    gboolean is_wanted = TRUE;
    switch (event->code) {
    case EVENT_image:
        return apply_image_row(&reader->code, event);
    case EVENT_method:
        return apply_method_row(&reader->code, event);
    case EVENT_line_frame:
        return apply_line_frame_row(&reader->code, event);
    case EVENT_native_frame:
        return apply_native_frame_row(&reader->code, event);
    case EVENT_class:
        return id_tables_define(
            ids, ID_CLASS, as->class.id,
            namesakes_symbol(catalog,
                             &(struct definition){as->class.name, as->class.image, 0, ""}));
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
    case EVENT_setting:
        apply_setting_row(reader->recording, catalog, event);
        return TRUE;
    case EVENT_label:
        named_values_add(reader->recording->labels, catalog, as->label.key, as->label.value);
        return TRUE;
    case EVENT_gc_begin:
        reader->steps = (struct steps){0};
        reader->stepping_thread = event->thread->first;
        break;
    case EVENT_move:
    case EVENT_object:
    case EVENT_reference:
        is_wanted = take_steps(reader, event);
        break;
    /* These only repeat what the piece before has told, if that was read. */
    case EVENT_still_calling:
    case EVENT_still_waiting:
    case EVENT_still_blocked:
        is_wanted = reader->is_midway;
        break;
    case EVENT_process:
        apply_process_row(reader->recording, catalog, event);
        break;
    case EVENT_thread:
        apply_thread_row(reader->recording, catalog, event);
        break;
    case EVENT_notice:
        recording_add_note(reader->recording, g_utf8_make_valid(as->notice.text, -1));
        break;
    case EVENT_stopped:
        g_array_append_vals(
            reader->recording->stops,
            &(struct stop){event->time_ns, catalog_text(catalog, as->stopped.events)}, 1);
        break;
    case EVENT_operation:
        event->operation = OPERATION_IN(as->operation);
        break;
    case EVENT_thread_end:
        event->thread->end_ns = event->time_ns;
        break;
    default:
        break;
    }
    reader->recording->event_count++;
    if (is_wanted)
        reader->sink.take(event, reader->sink.data);
    return TRUE;
}

static inline gboolean read_simple_row(struct row_reader *reader, struct wire_input *rows)
{
    struct event *event = &reader->event;
    guint64 id = 0;
    if (event->code != EVENT_leave && !wire_get_varint(rows, &id))
        return FALSE;
    if (event->code == EVENT_enter)
        event->as.enter.method = resolve(reader, ID_FRAME, id, &reader->unknown_frame);
    else if (event->code == EVENT_alloc)
        event->as.alloc.site = resolve(reader, ID_SITE, id, &reader->unknown_site);
    reader->recording->event_count++;
    reader->sink.take(event, reader->sink.data);
    return TRUE;
}

G_GNUC_NO_INLINE static gboolean read_any_row(struct row_reader *reader,
                                              const struct row_plan *plan, struct wire_input *rows)
{
    if (!plan->stored.declared || !read_fields(reader, plan, rows))
        return FALSE;
    if (reader->takes_only_process && reader->event.code != EVENT_process)
        return TRUE;
    reader->recording->unknown_events += !plan->is_known;
    return !plan->is_known || dispatch(reader, &reader->event);
}

/* Renames are in the shared stream, so each is known before any of the thread's later events. */
G_GNUC_NO_INLINE static void take_current_name(struct row_reader *reader)
{
    struct event *event = &reader->event;
    event->thread = thread_at(event->thread, event->time_ns);
    reader->next_rename_ns = thread_next_rename(event->thread, event->time_ns);
}

static gboolean read_rows(struct row_reader *reader, const struct chunk *chunk,
                          struct wire_input rows, struct wire_input marks)
{
    struct event *event = &reader->event;
    const guint8 *start = rows.at;
    struct mark mark = chunk_first_mark(chunk, &marks);
    while (rows.at < rows.end) {
        while (mark.offset <= (guint64)(rows.at - start)) {
            event->time_ns = clock_map_time(reader->clock, mark.ticks);
            mark_advance(&mark, &marks);
            if (G_UNLIKELY(event->time_ns >= reader->next_rename_ns))
                take_current_name(reader);
        }
        event->code = *rows.at++;
        const struct row_plan *plan = &reader->plans[event->code];
        if (!(plan->is_simple ? read_simple_row(reader, &rows) : read_any_row(reader, plan, &rows)))
            return FALSE;
    }
    return TRUE;
}

static void send_gap(struct row_reader *reader)
{
    if (reader->event.thread->first == reader->stepping_thread)
        reader->stepping_thread = NULL;
    reader->event.operation = (struct operation){0};
    reader->event.code = EVENT_GAP;
    reader->sink.take(&reader->event, reader->sink.data);
}

static struct stream_state *stream_of(struct row_reader *reader, const struct thread *thread)
{
    g_array_set_size(reader->streams, reader->catalog->thread_count);
    return &g_array_index(reader->streams, struct stream_state, thread->index);
}

guint64 row_reader_position(struct row_reader *reader, guint64 thread)
{
    const struct thread *known = g_hash_table_lookup(reader->recording->threads_by_id, &thread);
    return known ? stream_of(reader, known)->position : 0;
}

void row_reader_start_midway(struct row_reader *reader, gboolean midway)
{
    reader->is_midway = midway;
    reader->has_unknown_starts |= midway;
}

void row_reader_take_only_process(struct row_reader *reader)
{
    reader->takes_only_process = TRUE;
}

void row_reader_note_damage(struct row_reader *reader)
{
    reader->has_unknown_starts = FALSE;
}

gboolean row_reader_read(struct row_reader *reader, const struct chunk *chunk,
                         struct wire_input rows, struct wire_input marks)
{
    struct event *event = &reader->event;
    if (!reader->has_schema)
        assume_own_schema(reader);
    event->time_ns = clock_map_time(reader->clock, chunk->mark_ticks);
    event->thread =
        recording_thread(reader->recording, reader->catalog, chunk->thread, event->time_ns);
    const struct thread *thread = event->thread;
    struct stream_state stream = *stream_of(reader, thread);
    event->operation = stream.operation;
    take_current_name(reader);
    if (stream.position != chunk->position && (stream.position != 0 || !reader->has_unknown_starts))
        send_gap(reader);

    id_tables_select(&reader->ids, (guint32)chunk->epoch);
    gboolean whole = read_rows(reader, chunk, rows, marks);
    if (!whole)
        send_gap(reader);
    *stream_of(reader, thread) =
        (struct stream_state){chunk->position + chunk->rows_size, event->operation};
    return whole;
}

const char *row_reader_excess(const struct row_reader *reader)
{
    if (g_hash_table_size(reader->ids.epochs) > OPEN_EPOCH_LIMIT)
        return "over 200,000 open epochs";
    if (reader->recording->labels->len + reader->recording->settings->len > LABEL_AND_SETTING_LIMIT)
        return "over 10,000 labels and settings";
    return reader->recording->stops->len > STOP_COUNT_LIMIT ? "over 1,000,000 starts and stops"
                                                            : catalog_excess(reader->catalog);
}

struct row_reader *row_reader_new(const struct reading *reading, struct recording *recording,
                                  struct clock_map *clock)
{
    struct catalog *catalog = reading->catalog;
    struct row_reader *reader = g_new0(struct row_reader, 1);
    reader->catalog = catalog;
    reader->event.recording = reader->recording = recording;
    reader->sink = reading->sink;
    reader->clock = clock;
    reader->code = code_definitions_new(reading, recording, &reader->ids);
    reader->unknown_frame = (struct defined_frame){.frame.method = catalog->unknown};
    reader->streams = g_array_new(FALSE, TRUE, sizeof(struct stream_state));
    reader->unknown_site = (struct site){catalog->unknown, catalog->cut, 0};
    reader->origins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    id_tables_init(&reader->ids, catalog);
    return reader;
}

void row_reader_finish(struct row_reader *reader)
{
    struct recording *recording = reader->recording;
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

    code_definitions_clear(&reader->code);
    id_tables_clear(&reader->ids);
    g_array_unref(reader->streams);
    g_hash_table_unref(reader->origins);
    for (guint i = 0; i < EVENT_FIELD_LIMIT; i++)
        if (reader->texts[i])
            g_string_free(reader->texts[i], TRUE);
    g_free(reader);
}
