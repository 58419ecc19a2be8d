#include "decoder/outputs/json/report.h"

#include "decoder/analyses/ranking.h"
#include "decoder/analyses/thread_times.h"
#include "decoder/outputs/json/gc.h"
#include "decoder/outputs/json/heap.h"
#include "decoder/outputs/json/parts.h"
#include "decoder/outputs/json/symbols.h"
#include "decoder/outputs/names.h"

struct report {
    JsonObject *root;
    const struct profile *profile;
    const struct report_view *view;
};

/* The keys of a topic's rows; null for a measure that it does not have. */
static const struct row_keys {
    const char *list;
    const char *name;
    enum section section;
    gboolean by_class;
    enum measure rank;
    const char *self[MEASURE_LIMIT];
    const char *total_ns;
} topic_keys[TOPIC_COUNT] = {
    [TOPIC_CPU] = {"samples",
                   "method",
                   SECTION_cpu,
                   FALSE,
                   MEASURE_NS,
                   {"samples", NULL, "self_ns"},
                   "total_ns"},
    [TOPIC_WALL] = {"wall_samples",
                    "method",
                    SECTION_wall,
                    FALSE,
                    MEASURE_NS,
                    {"samples", NULL, "self_ns"},
                    "total_ns"},
    [TOPIC_ALLOCATIONS] = {"allocations",
                           "class",
                           SECTION_allocations,
                           TRUE,
                           MEASURE_BYTES,
                           {"count", "bytes"},
                           NULL},
    [TOPIC_CALLS] = {"calls",
                     "method",
                     SECTION_calls,
                     FALSE,
                     MEASURE_NS,
                     {"calls", NULL, "self_ns"},
                     "total_ns"},
    [TOPIC_SPANS] =
        {"spans", "name", SECTION_spans, FALSE, MEASURE_NS, {"count", NULL, "self_ns"}, "total_ns"},
    [TOPIC_LOCKS] =
        {"locks", "class", SECTION_locks, TRUE, MEASURE_NS, {"contentions", NULL, "wait_ns"}, NULL},
    [TOPIC_EXCEPTIONS] =
        {"exceptions", "class", SECTION_exceptions, TRUE, MEASURE_COUNT, {"count"}, NULL},
    [TOPIC_FINALIZERS] = {"finalizers",
                          "class",
                          SECTION_finalizers,
                          TRUE,
                          MEASURE_NS,
                          {"count", NULL, "time_ns"},
                          NULL},
    [TOPIC_JIT] = {"jit",
                   "method",
                   SECTION_jit,
                   FALSE,
                   MEASURE_NS,
                   {"compilations", "code_bytes", "compile_ns"},
                   NULL},
};

static guint shown_rows(const struct report *report, enum section section, guint count)
{
    return report->view->sections & 1U << section ? MIN(count, report->view->rows) : 0;
}

static void set_end(JsonObject *object, const char *key, guint64 time_ns)
{
    if (time_ns == G_MAXUINT64)
        json_object_set_null_member(object, key);
    else
        json_set_number(object, key, time_ns);
}

static void add_lines(JsonObject *object, const struct row *row)
{
    g_autoptr(GPtrArray) groups = rank_stacks(row, 1, MEASURE_NS);
    JsonArray *lines = NULL;
    for (guint i = 0; i < groups->len; i++) {
        const struct stack_group *group = g_ptr_array_index(groups, i);
        if (!group->stack->location)
            continue;
        lines = lines ? lines : json_add_array(object, "lines");
        JsonObject *line = json_append_object(lines);
        json_set_location(line, group->stack->location);
        json_set_number(line, "self_ns", group->weight);
    }
}

static void add_tiers(JsonObject *object, const struct row *row)
{
    JsonObject *tiers = NULL;
    for (guint i = 0; i < row->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(row->cells, i);
        if (!cell->class)
            continue;
        tiers = tiers ? tiers : json_add_object(object, "tiers");
        json_set_number(
            tiers, cell->class->name,
            (guint64)json_object_get_int_member_with_default(tiers, cell->class->name, 0) +
                cell->amounts.of[MEASURE_COUNT]);
    }
}

static void describe_method(JsonObject *object, const struct row *row)
{
    g_autofree char *source_name = readable_name(row->symbol, TRUE);
    if (!g_str_equal(source_name, row->symbol->name))
        json_object_set_string_member(object, "source_method", source_name);
    if (row->symbol->kind == SYMBOL_NATIVE)
        json_object_set_boolean_member(object, "native", TRUE);
    json_set_location(object, row->symbol->start);
    add_lines(object, row);
}

static void add_topic(const struct report *report, enum topic topic)
{
    const struct row_keys *keys = &topic_keys[topic];
    g_autoptr(GPtrArray) rows = (keys->by_class ? rank_classes : rank_methods)(
        report->profile->tallies[topic], report->profile->catalog, keys->rank);
    JsonArray *list = json_add_array(report->root, keys->list);
    for (guint i = 0; i < shown_rows(report, keys->section, rows->len); i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        JsonObject *object = json_append_object(list);
        json_set_symbol(object, keys->name, row->symbol);
        for (int measure = 0; measure < MEASURE_LIMIT; measure++)
            if (keys->self[measure])
                json_set_number(object, keys->self[measure], row->self.of[measure]);
        if (keys->total_ns)
            json_set_number(object, keys->total_ns, row->total.of[MEASURE_NS]);
        if (!keys->by_class)
            describe_method(object, row);
        if (topic == TOPIC_JIT)
            add_tiers(object, row);
    }
}

static void set_ending(JsonObject *object, const struct recording *recording)
{
    static const char *const causes[ENDING_CAUSE_COUNT] = {[ENDING_UNKNOWN] = "unknown",
                                                           [ENDING_EXIT] = "exit",
                                                           [ENDING_SIGNAL] = "signal",
                                                           [ENDING_EXCEPTION] = "exception"};
    g_autofree char *signal_name = recording_signal_name(recording);
    json_object_set_string_member(object, "ended_by", causes[recording->ending.cause]);
    if (signal_name)
        json_object_set_string_member(object, "signal", signal_name);
}

static void add_logs(const struct report *report)
{
    const GPtrArray *recordings = report->profile->recordings;
    const char *arch = ((const struct recording *)g_ptr_array_index(recordings, 0))->arch;
    guint64 lost_events = 0;
    JsonArray *list = json_array_new();
    for (guint i = 0; i < recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(recordings, i);
        lost_events += recording->lost_events;
        arch = g_str_equal(arch, recording->arch) ? arch : "mixed";
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "command", recording->command);
        json_object_set_string_member(object, "runtime", recording->runtime);
        json_object_set_string_member(object, "arch", recording->arch);
        json_object_set_string_member(object, "options", recording->options);
        json_set_number(object, "pid", recording->pid);
        json_set_number(object, "start_unix_ms", recording->start_unix_ns / 1000000);
        json_set_number(object, "duration_ns", recording->duration_ns);
        json_set_number(object, "resolution_ns", recording->resolution_ns);
        set_ending(object, recording);
    }
    json_set_number(report->root, "lost_events", lost_events);
    json_object_set_string_member(report->root, "arch", arch);
    json_object_set_array_member(report->root, "logs", list);
}

static void add_threads(const struct report *report)
{
    g_autoptr(GPtrArray) threads = profile_threads(report->profile);
    g_autofree struct thread_time *times = thread_times(report->profile);
    JsonArray *list = json_add_array(report->root, "threads");
    for (guint i = 0; i < shown_rows(report, SECTION_threads, threads->len); i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);
        g_autofree char *label = thread_label(thread);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "name", label);
        json_set_number(object, "id", thread->id);
        json_set_number(object, "pid", thread->recording->pid);
        json_set_number(object, "tid", thread->tid);
        json_set_number(object, "start_ns", thread->start_ns);
        set_end(object, "end_ns", thread->end_ns);
        json_set_number(object, "cpu_ns", times[thread->index].cpu_ns);
        json_set_number(object, "unsampled_ns", times[thread->index].unsampled_ns);
        json_set_number(object, "wall_ns", times[thread->index].wall_ns);
        json_object_set_boolean_member(object, "lacked_timer", times[thread->index].lacked_timer);
    }
}

static void add_unfinished(const struct report *report)
{
    const GArray *all = report->profile->unfinished;
    JsonArray *list = json_add_array(report->root, "open");
    for (guint i = 0; i < shown_rows(report, SECTION_open, all->len); i++) {
        const struct unfinished *open = &g_array_index(all, struct unfinished, i);
        g_autofree char *label = thread_label(open->thread);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "thread", label);
        json_set_number(object, "pid", open->thread->recording->pid);
        if (open->calls)
            json_add_frames(json_add_object(object, "calls"), open->calls);
        if (open->lock) {
            JsonObject *lock = json_add_object(object, "lock");
            json_set_symbol(lock, "class", open->lock);
            json_set_number(lock, "wait_ns", open->waited_ns);
            json_add_frames(lock, open->lock_stack);
        }
    }
}

static void add_images(const struct report *report)
{
    const GPtrArray *images = report->profile->images;
    JsonArray *list = json_add_array(report->root, "images");
    for (guint i = 0; i < shown_rows(report, SECTION_images, images->len); i++) {
        const struct loaded_image *loaded = g_ptr_array_index(images, i);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "name", loaded->image->name);
        json_object_set_string_member(object, "path", loaded->image->path);
        json_object_set_string_member(object, "mvid", loaded->image->mvid);
        json_set_number(object, "loads", loaded->loads);
        json_set_number(object, "unloads", loaded->unloads);
        if (loaded->image->identity)
            json_add_identity(object, loaded->image->identity);
    }
}

static void add_domains(const struct report *report)
{
    const GPtrArray *domains = report->profile->domains;
    JsonArray *list = json_add_array(report->root, "domains");
    for (guint i = 0; i < shown_rows(report, SECTION_domains, domains->len); i++) {
        const struct domain *domain = g_ptr_array_index(domains, i);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "name", domain->name);
        json_set_number(object, "load_ns", domain->load_ns);
        set_end(object, "unload_ns", domain->unload_ns);
    }
}

void print_json_report(FILE *out, const struct profile *profile, const struct report_view *view)
{
    g_autoptr(JsonObject) root = json_object_new();
    struct report report = {root, profile, view};
    json_add_caveats(root, profile);
    add_logs(&report);
    json_object_set_boolean_member(root, "allocations_estimated", profile->allocations_sampled > 0);
    json_set_number(root, "unsampled_ns",
                    tally_total(profile->tallies[TOPIC_UNSAMPLED]).of[MEASURE_NS]);
    json_set_number(root, "stack_fallbacks", profile->stack_fallbacks);
    add_threads(&report);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        if (topic_keys[topic].list)
            add_topic(&report, (enum topic)topic);
    json_add_collections(root, profile, shown_rows(&report, SECTION_gc, G_MAXUINT));
    json_append_classes_with_stacks(json_add_array(root, "pinned_allocations"),
                                    profile->tallies[TOPIC_PINNED], profile->catalog, MEASURE_BYTES,
                                    shown_rows(&report, SECTION_pinned, G_MAXUINT));
    json_add_handles(root, profile, shown_rows(&report, SECTION_handles, G_MAXUINT));
    json_add_counters(root, profile, shown_rows(&report, SECTION_counters, G_MAXUINT));
    add_unfinished(&report);
    add_images(&report);
    add_domains(&report);
    json_add_shots(root, profile->shots, shown_rows(&report, SECTION_heapshots, G_MAXUINT));
    json_print(out, root);
}
