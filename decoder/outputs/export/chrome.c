/* Slices are written as pairs of events in their true order: viewers misnest complete events that
 * share a time. */
#include "decoder/outputs/export/chrome.h"

#include "decoder/analyses/caveats.h"
#include "decoder/analyses/processes.h"
#include "decoder/analyses/ranking.h"
#include "decoder/analyses/request_slices.h"
#include "decoder/analyses/timeline.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/export/chrome_requests.h"
#include "decoder/outputs/export/trace_events.h"
#include "decoder/outputs/json/json.h"
#include "decoder/outputs/units.h"

#include <inttypes.h>

enum {
    COUNTER_POINT_LIMIT = 100000,
    TOTALS_PER_TRACK = 25,
    OVERLAP_LIMIT = 8,
};

struct writer {
    struct trace trace;
    const struct profile *profile;
    const struct processes *processes;
    guint64 *process_pids; /* by log: its own pid, unless another has that */
    GHashTable *pids;
    GHashTable *names[TOPIC_COUNT]; /* JSON strings, by symbol */
    guint64 last_tid;
    GPtrArray *notes;
};

/* What is gathered while the logs are read. */
struct gathered {
    struct timeline *timeline;
    struct request_slices requests;
};

static void free_gathered(gpointer data)
{
    struct gathered *gathered = data;
    timeline_free(gathered->timeline);
    request_slices_clear(&gathered->requests);
    g_free(gathered);
}

void prepare_chrome(struct profile *profile, struct export *export)
{
    struct gathered *gathered = g_new(struct gathered, 1);
    gathered->timeline = timeline_new(profile, export->granularity_ns);
    request_slices_init(&gathered->requests, &profile->requests, export->granularity_ns);
    export->state = gathered;
    export->free_state = free_gathered;
}

/* A topic that is asked for stands alone, with the collections. Otherwise the trace has every
 * topic, but samples only if they are the main metric. */
static topic_set wanted_topics(const struct export *export)
{
    topic_set wanted = TOPIC_BIT(TOPIC_GC);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        gboolean is_chosen = export->metric && topic_has_metric(topic, export->metric);
        gboolean is_usual = !export->metric_was_given && topic->trace.shape != SLICES_FROM_SAMPLES;
        if (topic->trace.shape != SLICES_NONE && (is_chosen || is_usual))
            wanted |= TOPIC_BIT(topic->id);
    }
    return wanted;
}

static const char *slice_prefix(const struct topic *topic)
{
    return topic->trace.prefix ? topic->trace.prefix : "";
}

static guint64 unused_pid(struct writer *writer, guint64 wished)
{
    guint pid = (guint)CLAMP(wished, 1, G_MAXINT / 2);
    while (!g_hash_table_add(writer->pids, GUINT_TO_POINTER(pid)))
        pid++;
    return pid;
}

static void put_processes(struct writer *writer)
{
    const GArray *list = writer->processes->list;
    guint gaps = 0;
    for (guint i = 0; i < list->len; i++) {
        const struct process *process = &g_array_index(list, struct process, i);
        const struct recording *recording = process->recording;
        guint64 pid = writer->process_pids[process->log_index] = unused_pid(writer, recording->pid);
        trace_name(&writer->trace, "process", (struct track){pid, 0},
                   *recording->command ? recording->command : recording->path);
        gaps += (guint)process->follows_gap;
    }
    if (gaps)
        g_ptr_array_add(writer->notes,
                        g_strdup_printf("the trace leaves out %s in which no process ran",
                                        as_many(gaps, "long gap", "long gaps").text));
}

static guint64 pid_of(const struct writer *writer, const struct recording *recording)
{
    return writer->process_pids[process_of(writer->processes, recording)->log_index];
}

/* Writes the beginning or the end of a slice. Only the totals name source files: here those would
 * be half of the trace, and speedscope takes slices with other arguments for other methods. */
static void put_edge(struct writer *writer, char phase, const struct slice *slice,
                     struct track track)
{
    char *name = g_hash_table_lookup(writer->names[slice->topic], slice->name);
    if (!name) {
        g_autofree char *text =
            g_strconcat(slice_prefix(&topics[slice->topic]), slice->name->distinct_name, NULL);
        g_hash_table_insert(writer->names[slice->topic], (gpointer)slice->name,
                            name = json_quote(text));
    }
    trace_open_event(&writer->trace, phase, name, topics[slice->topic].trace.name, track,
                     process_of(writer->processes, slice->thread->recording)->axis_ns +
                         (phase == 'E' ? slice->end_ns : slice->start_ns));
    fputs(phase == 'I' ? ",\"s\":\"t\"}" : "}", writer->trace.out);
}

/* Whether OPEN ends before NEXT begins, as far as nesting goes. */
static gboolean precedes(const struct slice *open, const struct slice *next)
{
    return open->end_ns <= next->start_ns &&
           (open->end_ns != next->end_ns || open->end_event < next->end_event);
}

static struct track new_track(struct writer *writer, const struct thread *thread,
                              const char *suffix)
{
    g_autofree char *label = thread->id ? thread_label(thread) : g_strdup("GC");
    g_autofree char *name = g_strconcat(label, suffix, NULL);
    struct track track = {pid_of(writer, thread->recording), ++writer->last_tid};
    trace_name(&writer->trace, "thread", track, name);
    return track;
}

/* Writes the slices that nest, and returns those that would cross another. DevTools pairs events in
 * the order of the file whatever their track, so each track is written whole. */
static GPtrArray *put_track(struct writer *writer, const GPtrArray *slices, const char *suffix)
{
    struct track track =
        new_track(writer, ((const struct slice *)g_ptr_array_index(slices, 0))->thread, suffix);
    GPtrArray *crossing = g_ptr_array_new();
    GQueue open = G_QUEUE_INIT;
    for (guint i = 0; i <= slices->len; i++) {
        struct slice *slice = i < slices->len ? g_ptr_array_index(slices, i) : NULL;
        while (open.head && (!slice || precedes(open.head->data, slice)))
            put_edge(writer, 'E', g_queue_pop_head(&open), track);
        if (slice && open.head && ((const struct slice *)open.head->data)->end_ns < slice->end_ns) {
            g_ptr_array_add(crossing, slice);
        } else if (slice) {
            gboolean is_instant = topics[slice->topic].trace.shape == SLICES_INSTANT;
            put_edge(writer, is_instant ? 'I' : 'B', slice, track);
            if (!is_instant)
                g_queue_push_head(&open, slice);
        }
    }
    return crossing;
}

enum track_role {
    TRACK_MAIN,
    TRACK_SAMPLES,
    TRACK_SPANS,
    TRACK_ROLE_COUNT
};

/* Samples have a track of their own. So do spans if there are calls, as the two may cross. */
static enum track_role role_for(const struct slice *slice, gboolean thread_has_calls)
{
    if (topics[slice->topic].trace.shape == SLICES_FROM_SAMPLES)
        return TRACK_SAMPLES;
    return slice->topic == TOPIC_SPANS && thread_has_calls ? TRACK_SPANS : TRACK_MAIN;
}

/* Returns how many slices found no place. */
static guint put_thread(struct writer *writer, const struct slice *slices, guint count)
{
    static const char *const suffixes[TRACK_ROLE_COUNT] = {"", " (samples)", " (spans)"};
    gboolean has_calls = FALSE;
    for (guint i = 0; i < count; i++)
        has_calls |= slices[i].topic == TOPIC_CALLS;
    guint misfits = 0;
    for (enum track_role role = 0; role < TRACK_ROLE_COUNT; role++) {
        g_autoptr(GPtrArray) left = g_ptr_array_new();
        for (const struct slice *slice = slices; slice < slices + count; slice++)
            if (role_for(slice, has_calls) == role)
                g_ptr_array_add(left, (gpointer)slice);
        for (int track = 0; track < OVERLAP_LIMIT && left->len > 0; track++) {
            g_autoptr(GPtrArray) offered = left;
            left = put_track(writer, offered, track ? " (overlapping)" : suffixes[role]);
        }
        misfits += left->len;
    }
    return misfits;
}

static void put_threads(struct writer *writer, const GArray *slices)
{
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    guint misfits = 0;
    for (guint first = 0, next = 0; first < slices->len; first = next) {
        const struct slice *own = &g_array_index(slices, struct slice, first);
        while (next < slices->len &&
               g_array_index(slices, struct slice, next).thread == own->thread)
            next++;
        misfits += put_thread(writer, own, next - first);
        g_hash_table_add(shown, (gpointer)own->thread);
    }
    g_autoptr(GPtrArray) threads = profile_threads(writer->profile);
    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);
        if (*thread->name && !g_hash_table_contains(shown, thread))
            new_track(writer, thread, "");
    }
    if (misfits)
        g_ptr_array_add(writer->notes,
                        g_strdup_printf("%u slices overlap too many others to be shown", misfits));
}

static void put_point(struct writer *writer, const struct recording *recording, const char *name,
                      guint64 time_ns, double value)
{
    g_autofree char *quoted = json_quote(name);
    trace_open_event(&writer->trace, 'C', quoted, "counter",
                     (struct track){pid_of(writer, recording), 0},
                     process_of(writer->processes, recording)->axis_ns + time_ns);
    fprintf(writer->trace.out, ",\"args\":{\"value\":%.17g}}", value);
}

static void put_counters(struct writer *writer)
{
    const GArray *collections = writer->profile->collector.collections;
    const GPtrArray *counters = writer->profile->counters.list;
    guint64 points = collections->len;
    for (guint i = 0; i < counters->len; i++)
        points += ((const struct counter *)g_ptr_array_index(counters, i))->readings->len;
    guint stride = (guint)(points / COUNTER_POINT_LIMIT + 1);
    if (stride > 1)
        g_ptr_array_add(writer->notes,
                        g_strdup_printf("counter tracks have one value in %u", stride));

    for (guint i = 0; i < collections->len; i += stride) {
        const struct collection *gc = &g_array_index(collections, struct collection, i);
        put_point(writer, gc->recording, "Heap bytes", gc->time_ns, (double)gc->heap_bytes);
        for (int heap = 0; heap < HEAP_COUNT; heap++) {
            g_autofree char *name = gc->heaps[heap] == FIELD_ABSENT
                                        ? NULL
                                        : g_strconcat("Heap bytes, ", heap_names[heap], NULL);
            if (name)
                put_point(writer, gc->recording, name, gc->time_ns, (double)gc->heaps[heap]);
        }
    }
    for (guint i = 0; i < counters->len; i++) {
        const struct counter *counter = g_ptr_array_index(counters, i);
        g_autofree char *name = g_strconcat(counter->section, ": ", counter->name, NULL);
        for (guint j = 0; j < counter->readings->len; j += stride) {
            const struct counter_reading *reading =
                &g_array_index(counter->readings, struct counter_reading, j);
            put_point(writer, counter->recording, name,
                      MAX(reading->time_ns, writer->profile->filter->from_ns), reading->value);
        }
    }
}

/* A pool has few enough steps to need no thinning. */
static void put_pool(struct writer *writer, const struct process_pool *pool)
{
    for (enum pool_gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        g_autofree char *name = g_strconcat("Thread pool: ", gauge_names[gauge], NULL);
        for (guint i = 0; pool->tells[gauge] && i < pool->steps->len; i++)
            if (i == 0 || pool_level_at(pool, i, gauge) != pool_level_at(pool, i - 1, gauge))
                put_point(writer, pool->recording, name, pool->from_ns + i * pool->step_ns,
                          pool_level_at(pool, i, gauge));
    }
    for (guint i = 0; i < pool->starvations->len; i++) {
        const struct starvation *stretch = &g_array_index(pool->starvations, struct starvation, i);
        put_point(writer, pool->recording, "Thread pool: starved", stretch->start_ns, 1);
        put_point(writer, pool->recording, "Thread pool: starved", stretch->end_ns, 0);
    }
}

static void put_pools(struct writer *writer)
{
    const GArray *pools = writer->profile->pool_load.processes;
    for (guint i = 0; i < pools->len; i++)
        put_pool(writer, &g_array_index(pools, struct process_pool, i));
}

static const char *advice_on_dropped(gboolean is_bounded)
{
    return is_bounded ? ". Narrow it with --time, or choose with --granularity" : "";
}

static void put_requests(struct writer *writer, struct request_slices *slices, gboolean with_peers)
{
    request_slices_finish(slices);
    struct request_writer *requests =
        request_writer_new(&writer->trace, writer->profile->filter, with_peers);
    guint64 cut_count = 0;
    for (guint i = 0; i < slices->requests->len; i++) {
        const struct request *request = g_ptr_array_index(slices->requests, i);
        const struct recording *recording = request->thread->recording;
        put_request(requests, request, pid_of(writer, recording),
                    process_of(writer->processes, recording)->axis_ns);
        cut_count += request->omitted_steps > 0;
    }
    request_writer_free(requests);
    if (slices->dropped_requests > 0)
        g_ptr_array_add(
            writer->notes,
            g_strdup_printf("dropped %s shorter than %s, with their spans; the totals by route "
                            "have them%s",
                            as_many(slices->dropped_requests, "request", "requests").text,
                            as_time(slices->shortest_ns).text,
                            advice_on_dropped(slices->is_bounded)));
    if (slices->dropped_spans > 0)
        g_ptr_array_add(
            writer->notes,
            g_strdup_printf("dropped %s shorter than %s from the requests that are shown",
                            as_many(slices->dropped_spans, "span", "spans").text,
                            as_time(slices->shortest_ns).text));
    if (cut_count > 0)
        g_ptr_array_add(writer->notes,
                        g_strdup_printf("%s had too many spans, awaits and waits to keep them all",
                                        as_many(cut_count, "request", "requests").text));
}

/* The totals all start at time 0 and come longest first, so they nest and can share a track. A
 * track for each, as LLVM has, would make thousands. */
static void put_total(struct writer *writer, guint64 pid, const struct topic *topic, guint place,
                      const char *name, const struct location *start, struct amounts total)
{
    if (place % TOTALS_PER_TRACK == 0)
        trace_name(&writer->trace, "thread", (struct track){pid, ++writer->last_tid},
                   topic->trace.name);
    g_autofree char *text = g_strconcat("Total ", slice_prefix(topic), name, NULL);
    g_autofree char *quoted = json_quote(text);
    guint64 count = total.of[MEASURE_COUNT];
    trace_open_event(&writer->trace, 'X', quoted, "total", (struct track){pid, writer->last_tid},
                     0);
    trace_put_microseconds(&writer->trace, "dur", total.of[MEASURE_NS]);
    fprintf(writer->trace.out, ",\"args\":{\"count\":%" PRIu64 ",\"avg ms\":%.6f", count,
            (double)total.of[MEASURE_NS] / 1e6 / (double)MAX(count, 1));
    if (start) {
        g_autofree char *file = json_quote(start->file);
        fprintf(writer->trace.out, ",\"file\":%s,\"line\":%" PRIu64, file, start->line);
    }
    fputs("}}", writer->trace.out);
}

static void put_totals(struct writer *writer, guint64 pid, const struct topic *topic)
{
    const struct profile *profile = writer->profile;
    if (topic->id == TOPIC_GC) {
        const struct collector *collector = &profile->collector;
        guint64 count = collector->collections->len + collector->other_pauses->len;
        put_total(writer, pid, topic, 0, "GC", NULL,
                  (struct amounts){.of = {count, 0, collector->paused_ns}});
        return;
    }
    gboolean by_class = topic_has(topic, TOPIC_BY_CLASS);
    g_autoptr(GPtrArray) rows =
        rank_rows(profile->tallies[topic->id], profile->catalog, by_class, MEASURE_NS);
    if (!by_class)
        sort_by_total(rows);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        guint64 count =
            (topic->trace.shape == SLICES_FROM_SAMPLES ? row->total : row->self).of[MEASURE_COUNT];
        put_total(
            writer, pid, topic, i, row->symbol->distinct_name, row->symbol->start,
            (struct amounts){.of = {count, 0, (by_class ? row->self : row->total).of[MEASURE_NS]}});
    }
}

static void put_route_totals(struct writer *writer, guint64 pid)
{
    static const struct topic layout = {.trace.name = "request"};
    const GPtrArray *routes = writer->profile->requests.routes;
    for (guint i = 0; i < routes->len; i++) {
        const struct route_summary *route = g_ptr_array_index(routes, i);
        put_total(writer, pid, &layout, i, route->name->name, NULL,
                  (struct amounts){.of = {route->latencies.count, 0, route->total_ns}});
    }
}

static void account_for_dropped(struct writer *writer, const struct gathered *gathered,
                                topic_set wanted)
{
    const struct timeline *timeline = gathered->timeline;
    gboolean with_totals = !timeline->is_bounded || gathered->requests.dropped_requests > 0;
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        const struct slice_list *list = &timeline->lists[topic->id];
        if (!(wanted & TOPIC_BIT(topic->id)) || !list->dropped)
            continue;
        with_totals = TRUE;
        g_autofree char *which =
            topic->trace.shape == SLICES_INSTANT
                ? g_strdup("after the first ones")
                : g_strconcat("shorter than ", as_time(list->shortest_ns).text, NULL);
        g_ptr_array_add(
            writer->notes,
            g_strdup_printf("dropped %s of the category %s, %s; the totals by name have them%s",
                            as_many(list->dropped, "slice", "slices").text, topic->trace.name,
                            which, advice_on_dropped(timeline->is_bounded)));
    }
    guint64 pid = unused_pid(writer, 1);
    if (with_totals)
        trace_name(&writer->trace, "process", (struct track){pid, 0}, "Totals");
    for (const struct topic *topic = topics; with_totals && topic < topics + TOPIC_COUNT; topic++)
        if (wanted & TOPIC_BIT(topic->id))
            put_totals(writer, pid, topic);
    if (with_totals)
        put_route_totals(writer, pid);
}

static void put_sentences(FILE *out, const char *key, GPtrArray *sentences)
{
    fprintf(out, "\"%s\":[", key);
    for (guint i = 0; i < sentences->len; i++) {
        g_autofree char *quoted = json_quote(g_ptr_array_index(sentences, i));
        fprintf(out, "%s%s", i ? "," : "", quoted);
    }
    fputc(']', out);
    g_ptr_array_unref(sentences);
}

void write_chrome(FILE *out, struct profile *profile, const struct export *export)
{
    g_autoptr(Processes) processes = place_processes(profile->recordings);
    g_autofree guint64 *process_pids = g_new(guint64, profile->recordings->len);
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
    struct writer writer = {.trace.out = out,
                            .profile = profile,
                            .processes = processes,
                            .process_pids = process_pids,
                            .pids = pids,
                            .notes = g_ptr_array_new_with_free_func(g_free)};
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        writer.names[topic] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    topic_set wanted = wanted_topics(export);
    struct gathered *gathered = export->state;
    g_autoptr(GArray) slices = timeline_finish(gathered->timeline, wanted, profile->groups);

    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    put_processes(&writer);
    put_threads(&writer, slices);
    put_requests(&writer, &gathered->requests, export->with_arguments);
    put_counters(&writer);
    put_pools(&writer);
    account_for_dropped(&writer, gathered, wanted);
    for (guint i = 0; i < writer.notes->len; i++)
        print_line(export->messages, "logprof: %s",
                   (const char *)g_ptr_array_index(writer.notes, i));
    g_ptr_array_extend_and_steal(writer.notes, profile_notes(profile));
    fputs("\n],\"otherData\":{", out);
    put_sentences(out, "problems", profile_problems(profile));
    fputc(',', out);
    put_sentences(out, "notes", writer.notes);
    fputs("}}\n", out);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        g_hash_table_unref(writer.names[topic]);
}
