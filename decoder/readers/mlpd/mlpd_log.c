#include "decoder/readers/mlpd/mlpd_log.h"

#include "decoder/model/error.h"
#include "decoder/model/limits.h"
#include "decoder/readers/mlpd/code.h"
#include "decoder/readers/mlpd/collections.h"
#include "decoder/readers/mlpd/counters.h"
#include "decoder/readers/mlpd/header.h"
#include "decoder/readers/mlpd/traces.h"
#include "decoder/readers/mlpd/windows.h"

#include <inttypes.h>
#include <string.h>

struct reader {
    struct translator translator;
    struct mlpd_header header;
    struct mlpd_collections *collections;
    struct trace_cache *traces;
    GTree *code;
    GHashTable *counters;
    GHashTable *sites;
    guint64 own_id;
    guint64 origin_ns; /* the earliest time before the first event is taken */
    gboolean has_begun;
    guint64 last_to_end; /* the thread whose end is the file's last record so far, or 0 */
    guint64 first_thread;
    guint64 unknown_classes;
    gboolean has_samples;
};

gboolean mlpd_log_recognize(struct input *input)
{
    gsize available;
    const guint8 *bytes = input_peek(input, MLPD_MAGIC_SIZE, &available);
    return available >= MLPD_MAGIC_SIZE && memcmp(bytes, MLPD_MAGIC, MLPD_MAGIC_SIZE) == 0;
}

static guint hash_site(gconstpointer key)
{
    return hash_pointers(((const struct site *)key)->class, ((const struct site *)key)->stack,
                         NULL);
}

static gboolean sites_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, offsetof(struct site, size)) == 0;
}

/* With `calls`, Mono's profiler leaves backtraces out, and the open calls stand in. */
static const struct stack *stack_of(struct reader *reader, const struct record *record,
                                    const struct mlpd_thread *own)
{
    struct mlpd_names *names = reader->translator.names;
    const struct frame_list *list = record->frames;
    if (list)
        return mlpd_stack(names, list->methods, list->count,
                          list->count >= reader->header.frame_limit);
    guint count = MIN(own->depth, MLPD_DEEPEST_TRACE);
    return mlpd_stack(names, count ? &g_array_index(own->calls, guint64, own->depth - count) : NULL,
                      count, count < own->depth);
}

/* A list of frames remembers the site that it last made. */
static const struct site *site_of(struct reader *reader, const struct record *record,
                                  const struct mlpd_thread *own)
{
    struct frame_list *list = record->frames;
    guint64 vtable = record->numbers[0];
    if (list && list->site && list->site_vtable == vtable)
        return list->site;
    struct site key = {mlpd_class(reader->translator.names, vtable),
                       list && list->site ? list->site->stack : stack_of(reader, record, own), 0};
    struct site *site = g_hash_table_lookup(reader->sites, &key);
    if (!site) {
        site = g_memdup2(&key, sizeof key);
        g_hash_table_add(reader->sites, site);
    }
    if (list) {
        list->site = site;
        list->site_vtable = vtable;
    }
    return site;
}

static void take_allocation(struct reader *reader, const struct record *record,
                            const struct mlpd_thread *own)
{
    struct translator *translator = &reader->translator;
    const struct site *site = site_of(reader, record, own);
    if (record->numbers[1])
        object_set_site(&translator->objects, record->numbers[1], site);
    guint64 size =
        record->numbers[2]; /* from 2 GiB on, Mono's profiler extends the sign of 32 bits */
    EMIT(translator, alloc_at, .site = site, .object = record->numbers[1],
         .size = (gint64)size < 0 ? (guint32)size : size);
}

static const struct symbol *class_at(struct reader *reader, guint64 object)
{
    const struct site *site = object_site(&reader->translator.objects, object);
    reader->unknown_classes += !site && object;
    return site ? site->class : reader->translator.catalog->unknown;
}

static inline void take_enter(struct translator *translator, struct mlpd_thread *own,
                              guint64 method)
{
    if (G_UNLIKELY(own->depth == own->calls->len))
        g_array_set_size(own->calls, own->depth + 1);
    g_array_index(own->calls, guint64, own->depth++) = method;
    EMIT(translator, enter,
         .method = &(struct frame){mlpd_method(translator->names, method), NULL});
}

/* Mono's profiler reports the unwinding of precompiled methods that it never saw entered. */
static inline void take_leave(struct translator *translator, struct mlpd_thread *own,
                              guint64 method)
{
    guint level = own->depth;
    for (guint searched = 0; level > 0 && g_array_index(own->calls, guint64, level - 1) != method;
         level--)
        if (++searched == MLPD_DEEPEST_TRACE)
            return;
    for (; level > 0 && own->depth >= level; own->depth--)
        EMIT(translator, leave, );
}

static void take_sample(struct reader *reader, const struct record *record)
{
    struct translator *translator = &reader->translator;
    const struct frame_list *list = record->frames;
    g_autofree guint64 *outermost_first = g_new(guint64, list->count);
    for (guint i = 0; i < list->count; i++)
        outermost_first[i] = list->methods[list->count - 1 - i];
    const struct stack *stack = mlpd_stack(translator->names, outermost_first, list->count,
                                           list->count >= reader->header.frame_limit);
    struct cursor addresses = record->items;
    if (record->item_count > 0)
        stack = mlpd_code_extend(reader->code, translator->catalog, translator->names, stack,
                                 cursor_pointer(&addresses));
    struct thread *thread = translator_thread(translator, record->numbers[1], FALSE)->thread;
    reader->has_samples = TRUE;
    if (reader->header.samples_wall_time)
        EMIT(translator, wall_sample, .thread = thread, .stack = stack,
             .wall_ns = reader->header.sample_ns, .route = translator->catalog->unknown);
    else
        EMIT(translator, sample, .thread = thread, .stack = stack,
             .cpu_ns = reader->header.sample_ns, .route = translator->catalog->unknown);
}

static void take_thread(struct reader *reader, const struct record *record)
{
    struct translator *translator = &reader->translator;
    struct mlpd_thread *named =
        translator_thread(translator, record->numbers[1], record->code == MLPD_LOADED);
    struct thread *thread = named->thread;
    reader->first_thread = reader->first_thread ? reader->first_thread : record->numbers[1];
    recording_list_thread(translator->recording, thread);
    if (record->code == MLPD_NAMED)
        thread->name = catalog_text(translator->catalog, record->texts[0]);
    translator->is_from_logprof |= g_str_equal(thread->name, MLPD_OWN_THREAD_NAME);
    if (record->code != MLPD_UNLOADED) {
        EMIT(translator, thread, .thread = thread, .tid = thread->tid, .name = thread->name);
        return;
    }
    named->has_ended = TRUE;
    thread->end_ns = translator->event.time_ns;
    translator->event.thread = thread;
    EMIT(translator, thread_end, );
}

static void take_metadata(struct reader *reader, const struct record *record)
{
    struct translator *translator = &reader->translator;
    guint64 kind = record->numbers[0];
    guint64 id = record->numbers[1];
    if (kind == MLPD_THREAD)
        take_thread(reader, record);
    else if (kind == MLPD_IMAGE && record->code == MLPD_LOADED)
        EMIT(translator, image_load, .image = mlpd_image(translator->names, id));
    else if (kind == MLPD_IMAGE && record->code == MLPD_UNLOADED)
        EMIT(translator, image_unload, .image = mlpd_image(translator->names, id));
    else if (kind == MLPD_ASSEMBLY && record->code == MLPD_LOADED)
        EMIT(translator, assembly_load, .name = record->texts[0],
             .image = translator->version >= 14 ? mlpd_image(translator->names, record->numbers[2])
                                                : NULL);
    else if (kind == MLPD_CONTEXT && record->code == MLPD_LOADED)
        EMIT(translator, context_load, .context = id, .domain = record->numbers[2]);
    else if (kind == MLPD_DOMAIN && record->code == MLPD_NAMED)
        EMIT(translator, domain_name, .domain = id, .name = record->texts[0]);
    else if (kind == MLPD_DOMAIN && record->code == MLPD_LOADED)
        EMIT(translator, domain_load, .domain = id);
    else if (kind == MLPD_DOMAIN)
        EMIT(translator, domain_unload, .domain = id);
}

static void take_monitor(struct reader *reader, const struct record *record,
                         const struct mlpd_thread *own)
{
    if (record->numbers[0] == MLPD_WAITS)
        EMIT(&reader->translator, lock_wait, .object = record->numbers[1],
             .class = class_at(reader, record->numbers[1]), .stack = stack_of(reader, record, own));
    else
        EMIT(&reader->translator, lock_end, .acquired = record->numbers[0] == MLPD_ACQUIRES);
}

G_GNUC_NO_INLINE static void take_rarer_record(struct reader *reader, const struct record *record,
                                               struct mlpd_thread *own)
{
    struct translator *translator = &reader->translator;
    const guint64 *numbers = record->numbers;
    switch (record->code) {
    case MLPD_METHOD:
        trace_cache_forget_sites(reader->traces);
        mlpd_names_define(translator->names, record, TRUE);
        mlpd_code_define(reader->code, translator->catalog, record);
        if (numbers[2] > MLPD_PLACEHOLDER_CODE_SIZE)
            EMIT(translator, jit,
                 .method = &(struct frame){mlpd_method(translator->names, numbers[0]), NULL},
                 .address = numbers[1], .size = numbers[2]);
        break;
    case MLPD_NAMED:
    case MLPD_LOADED:
    case MLPD_UNLOADED:
        if (numbers[0] == MLPD_CLASS || numbers[0] == MLPD_VTABLE)
            trace_cache_forget_sites(reader->traces);
        mlpd_names_define(translator->names, record, TRUE);
        take_metadata(reader, record);
        break;
    case MLPD_THROW:
        EMIT(translator, throw, .message = "", .object = numbers[0],
             .class = class_at(reader, numbers[0]), .stack = stack_of(reader, record, own));
        break;
    case MLPD_CLAUSE:
        EMIT(translator, clause, .type = numbers[0], .index = numbers[1], .object = numbers[3],
             .method = &(struct frame){mlpd_method(translator->names, numbers[2]), NULL});
        break;
    case MLPD_CODE_BUFFER:
        EMIT(translator, code_buffer, .type = numbers[0] - (translator->version == 13),
             .address = numbers[1], .size = numbers[2], .name = record->texts[0]);
        break;
    case MLPD_MONITOR:
        take_monitor(reader, record, own);
        break;
    case MLPD_HANDLE_NEW:
        EMIT(translator, handle_new, .type = numbers[0], .handle = numbers[1], .object = numbers[2],
             .class = class_at(reader, numbers[2]), .stack = stack_of(reader, record, own));
        break;
    case MLPD_HANDLE_FREE:
        EMIT(translator, handle_free, .type = numbers[0], .handle = numbers[1]);
        break;
    case MLPD_FINALIZER_BEGIN:
        EMIT(translator, finalizer_begin, .object = numbers[0],
             .class = class_at(reader, numbers[0]));
        break;
    case MLPD_FINALIZER_END:
        EMIT(translator, finalizer_end, );
        break;
    case MLPD_SAMPLE:
        take_sample(reader, record);
        break;
    case MLPD_COUNTERS:
    case MLPD_COUNTER_VALUES:
        mlpd_counters_take(reader->counters, translator, record);
        break;
    default:
        mlpd_collections_take(reader->collections, record);
    }
}

static void take_record(const struct record *record, guint64 thread, gpointer data)
{
    struct reader *reader = data;
    struct translator *translator = &reader->translator;
    translator->event.time_ns =
        MIN(record->time_ns - MIN(record->time_ns, reader->origin_ns), G_MAXINT64);
    translator->recording->duration_ns =
        MAX(translator->recording->duration_ns, translator->event.time_ns);
    if (!translator->own || reader->own_id != thread) {
        reader->own_id = thread;
        translator->own = translator_thread(translator, thread, FALSE);
    }
    struct mlpd_thread *own = translator->own;
    translator->event.thread = own->thread;
    if (record->code == MLPD_ENTER)
        take_enter(translator, own, record->numbers[0]);
    else if (record->code == MLPD_LEAVE || record->code == MLPD_UNWOUND)
        take_leave(translator, own, record->numbers[0]);
    else if (record->code == MLPD_ALLOC)
        take_allocation(reader, record, own);
    else
        take_rarer_record(reader, record, own);
}

static void preview_record(const struct record *record, gpointer data)
{
    struct reader *reader = data;
    if (!reader->has_begun)
        reader->origin_ns = MIN(reader->origin_ns, record->time_ns);
    if (record->code == MLPD_METHOD || record->code == MLPD_LOADED)
        mlpd_names_define(reader->translator.names, record, FALSE);
    if (record->code == MLPD_METHOD || record->code == MLPD_SYMBOL)
        mlpd_code_define(reader->code, reader->translator.catalog, record);
    reader->last_to_end =
        record->code == MLPD_UNLOADED && record->numbers[0] == MLPD_THREAD ? record->numbers[1] : 0;
}

/* A thread's last buffer comes as it ends, and it may allocate before its start is reported. */
static void begin_buffer(guint64 thread, gboolean is_damaged, gpointer data)
{
    struct reader *reader = data;
    reader->has_begun = TRUE;
    translator_thread(&reader->translator, thread, TRUE)->is_damaged = is_damaged;
}

static gboolean is_within_limits(gpointer data)
{
    return !catalog_excess(((const struct reader *)data)->translator.catalog);
}

/* There is no end marker, but a clean shutdown ends with the end of the main thread or of one of
 * Mono's own. */
static gboolean ended_cleanly(struct reader *reader)
{
    return reader->last_to_end &&
           (reader->last_to_end == reader->first_thread ||
            g_str_has_prefix(
                translator_thread(&reader->translator, reader->last_to_end, FALSE)->thread->name,
                "Profiler "));
}

static void explain(struct reader *reader, const struct input *input)
{
    struct recording *recording = reader->translator.recording;
    recording->is_cut_short = !ended_cleanly(reader);
    if (input->error)
        recording_add_problem(recording, "reading failed at byte %" PRIu64 ": %s", input->offset,
                              input->error);
    if (recording->is_cut_short && reader->translator.is_from_logprof)
        recording_add_problem(
            recording,
            "the log was cut short at %.3f s, or events were lost: the process was killed or is "
            "still running, its output stalled, or the file or its source is not whole",
            (double)recording->duration_ns / 1e9);
    else if (recording->is_cut_short)
        recording_add_problem(
            recording,
            "the log was cut short at %.3f s: the process did not shut down or is still running, "
            "or the file is not whole. "
            "Mono's profiler then loses what each thread had not written yet, from any time",
            (double)recording->duration_ns / 1e9);
    if (mlpd_names_any_undefined(reader->translator.names))
        recording_add_note(
            recording,
            g_strdup("some classes or methods have no definition, and show as [unknown]"));
    if (reader->unknown_classes > 0)
        recording_add_note(
            recording, g_strdup_printf(
                           "MLPD tells the class of an exception, a lock or a handle's target only "
                           "through its allocation; %s it shows as [unknown]",
                           recording_setting(recording, "alloc") ? "where that is not in the log,"
                                                                 : "without the option alloc"));
    if (reader->has_samples && !reader->translator.is_from_logprof &&
        !reader->header.samples_wall_time)
        recording_add_note(recording,
                           g_strdup("Mono's profiler samples sleeping threads as often as busy "
                                    "ones, so these CPU times overstate idle code"));
    recording_add_note(
        recording,
        g_strdup("MLPD has no checksums, compile times, native callers or names of fields"));
}

static void free_thread(gpointer data)
{
    g_array_unref(((struct mlpd_thread *)data)->calls);
    g_free(data);
}

/* FACTS may be null. */
gboolean mlpd_log_read_with_facts(struct input *input, const struct reading *reading,
                                  struct recording *recording, struct mlpd_facts *facts,
                                  GError **error)
{
    struct reader reader = {.origin_ns = G_MAXUINT64};
    if (!mlpd_header_read(&reader.header, input, reading->catalog, recording, error))
        return FALSE;
    g_autoptr(GHashTable) threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread);
    g_autoptr(GTree) code = reader.code = mlpd_code_new();
    g_autoptr(GHashTable) counters = reader.counters = mlpd_counters_new();
    g_autoptr(GHashTable) sites = reader.sites =
        g_hash_table_new_full(hash_site, sites_equal, g_free, NULL);
    reader.translator = (struct translator){
        .catalog = reading->catalog,
        .recording = recording,
        .sink = reading->sink,
        .version = reader.header.facts.version,
        .names = mlpd_names_new(reading->catalog, reader.header.facts.version),
        .threads = threads,
        .objects = object_sites_new(reader.header.pointer_size),
        .event = {.recording = recording,
                  .thread = recording_thread(recording, reading->catalog, 0, 0)}};
    if (facts)
        *facts = reader.header.facts;
    reader.traces = trace_cache_new();
    reader.collections = mlpd_collections_new(&reader.translator);
    EMIT(&reader.translator, process, .pid = recording->pid, .executable = "",
         .start_unix_ns = recording->start_unix_ns, .arch = recording->arch,
         .runtime = recording->runtime, .options = recording->options,
         .command = recording->command, .program = "", .host = "", .recording = "");

    read_windows(input, reader.header.facts.version, recording,
                 &(struct record_sink){preview_record, begin_buffer, take_record, is_within_limits,
                                       &reader, reader.traces, facts});
    explain(&reader, input);
    mlpd_collections_free(reader.collections);
    trace_cache_free(reader.traces);
    object_sites_clear(&reader.translator.objects);
    mlpd_names_free(reader.translator.names);
    const char *excess = catalog_excess(reading->catalog);
    return !excess || FAIL(error, "%s has %s, which is over logprof's limit; record less",
                           input->name, excess);
}

gboolean mlpd_log_read(struct input *input, const struct reading *reading,
                       struct recording *recording, GError **error)
{
    return mlpd_log_read_with_facts(input, reading, recording, NULL, error);
}
