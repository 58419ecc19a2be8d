#include "decoder/page/page.h"

#include "decoder/outputs/json/diff.h"
#include "decoder/outputs/json/findings.h"
#include "decoder/outputs/json/parts.h"
#include "decoder/outputs/json/pool_load.h"
#include "decoder/outputs/json/processes.h"
#include "decoder/page/document.h"
#include "decoder/page/heap_data.h"
#include "decoder/page/line_data.h"
#include "decoder/page/lock_data.h"
#include "decoder/page/metric_data.h"
#include "decoder/page/request_data.h"
#include "decoder/page/source_data.h"
#include "decoder/page/stack_data.h"
#include "decoder/page/thread_data.h"
#include "decoder/page/time_axis.h"

enum {
    PAUSE_LIMIT = 10000
};

void prepare_page(struct profile *profile, struct export *export)
{
    export->state = time_axis_new(profile);
    export->free_state = (GDestroyNotify)time_axis_free;
    profile->shots->with_graph[0] = 1;
    profile->shots->with_graph[1] = LAST_SHOT;
}

/* Returns the length of the time that the page covers. */
static guint64 add_logs(JsonObject *root, const struct profile *profile,
                        const struct processes *processes)
{
    const struct filter *filter = profile->filter;
    JsonArray *list = json_add_array(root, "logs");
    guint64 end_ns = filter->from_ns;
    for (guint i = 0; i < profile->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(profile->recordings, i);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "path", recording->path);
        json_object_set_string_member(object, "command", recording->command);
        json_object_set_string_member(object, "runtime", recording->runtime);
        json_object_set_string_member(object, "arch", recording->arch);
        json_set_number(object, "pid", recording->pid);
        json_set_number(object, "duration_ns", recording->duration_ns);
        json_add_named_values(object, "labels", recording->labels);
        const struct process *process = process_of(processes, recording);
        json_describe_process(object, process);
        json_object_set_boolean_member(object, "follows_gap", process->follows_gap);
        guint64 to_ns = process->axis_ns + MIN(recording->duration_ns, filter->to_ns);
        json_set_number(object, "from_ns", MIN(process->axis_ns + filter->from_ns, to_ns));
        json_set_number(object, "to_ns", to_ns);
        end_ns = MAX(end_ns, to_ns);
    }
    json_set_number(root, "from_ns", filter->from_ns);
    json_set_number(root, "to_ns", end_ns);
    json_object_set_boolean_member(root, "filtered", filter_is_active(filter));
    return end_ns - filter->from_ns;
}

/* If there are more than PAUSE_LIMIT, neighbouring ones of a process are summed. */
static void add_pauses(JsonArray *list, const GArray *all, gboolean are_collections,
                       const struct processes *processes)
{
    guint group = all->len / PAUSE_LIMIT + 1;
    for (guint i = 0, j = 0; i < all->len; i = j) {
        const struct process *process =
            process_of(processes, g_array_index(all, struct collection, i).recording);
        struct collection sum = {0};
        guint64 start_ns = G_MAXUINT64;
        guint64 pinned_bytes = FIELD_ABSENT;
        for (; j < MIN(i + group, all->len); j++) {
            const struct collection *collection = &g_array_index(all, struct collection, j);
            if (collection->recording != process->recording)
                break;
            start_ns =
                MIN(start_ns, collection->time_ns - MIN(collection->time_ns, collection->pause_ns));
            sum.time_ns = MAX(sum.time_ns, collection->time_ns);
            sum.pause_ns += collection->pause_ns;
            sum.heap_bytes = MAX(sum.heap_bytes, collection->heap_bytes);
            pinned_bytes = collection->heaps[HEAP_PINNED];
            sum.generation = MAX(sum.generation, collection->generation);
        }
        JsonObject *object = json_append_object(list);
        json_set_number(object, "log", process->log_index);
        json_set_number(object, "start_ns", process->axis_ns + start_ns);
        json_set_number(object, "time_ns", process->axis_ns + sum.time_ns);
        json_set_number(object, "ns", sum.pause_ns);
        json_set_number(object, "count", j - i);
        if (!are_collections)
            continue;
        json_set_number(object, "heap_bytes", sum.heap_bytes);
        if (pinned_bytes != FIELD_ABSENT)
            json_set_number(object, "pinned_bytes", pinned_bytes);
        json_set_number(object, "generation", sum.generation);
    }
}

static void add_worker_pools(JsonArray *list, const GArray *pools,
                             const struct processes *processes)
{
    for (guint i = 0; i < pools->len; i++) {
        const struct process_pool *pool = &g_array_index(pools, struct process_pool, i);
        const struct process *process = process_of(processes, pool->recording);
        JsonObject *object = json_append_object(list);
        json_set_number(object, "log", process->log_index);
        json_describe_pool(object, pool, process->axis_ns, G_MAXUINT);
    }
}

/* Returns what add_stack_data() does. */
static GHashTable *describe_profile(JsonObject *root, struct profile *profile)
{
    g_autoptr(Processes) processes = profile_processes(profile);
    json_add_caveats(root, profile);
    guint64 span_ns = add_logs(root, profile, processes);
    return add_stack_data(root, profile, span_ns);
}

void write_page(FILE *out, struct profile *profile, const struct export *export)
{
    g_autoptr(JsonObject) root = json_object_new();
    add_metric_data(root, profile->filter->grouping);
    json_object_set_string_member(root, "first_metric", export->metric ? export->metric->name : "");
    JsonObject *run = json_add_object(root, "run");
    g_autoptr(Processes) processes = place_processes(profile->recordings);
    time_axis_finish(export->state, processes);
    g_autoptr(GHashTable) symbol_numbers = describe_profile(run, profile);
    g_autoptr(GPtrArray) places = add_line_data(run, profile, symbol_numbers);
    if (export->with_source)
        add_source_data(run, profile, export, symbol_numbers, places);
    json_set_number(run, "unsampled_ns", tally_total(profile->omissions.unsampled).of[MEASURE_NS]);
    add_thread_data(run, profile, processes);
    json_add_findings_for_page(run, profile);
    add_pauses(json_add_array(run, "pauses"), profile->collector.collections, TRUE, processes);
    add_pauses(json_add_array(run, "other_pauses"), profile->collector.other_pauses, FALSE,
               processes);
    add_worker_pools(json_add_array(run, "pools"), profile->pool_load.processes, processes);
    add_request_data(run, profile, processes, symbol_numbers, export->with_arguments);
    add_lock_data(run, profile);
    add_heap_data(run, profile);
    write_document(out, root);
}

void write_diff_page(FILE *out, struct profile *before, struct profile *after,
                     const GArray *comparisons, const GArray *routes)
{
    g_autoptr(JsonObject) root = json_object_new();
    add_metric_data(root, after->filter->grouping);
    JsonArray *names = json_add_array(root, "compared");
    for (guint i = 0; i < comparisons->len; i++)
        json_array_add_string_element(
            names, g_array_index(comparisons, struct comparison, i).metric->name);
    json_add_route_changes(root, routes, G_MAXUINT);
    if (is_compared_per_request(after)) {
        JsonArray *counts = json_add_array(root, "request_counts");
        json_array_add_int_element(counts, (gint64)before->requests.count);
        json_array_add_int_element(counts, (gint64)after->requests.count);
    }
    g_hash_table_unref(describe_profile(json_add_object(root, "before"), before));
    g_hash_table_unref(describe_profile(json_add_object(root, "after"), after));
    write_document(out, root);
}
