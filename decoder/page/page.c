#include "decoder/page/page.h"

#include "decoder/analyses/comparison.h"
#include "decoder/outputs/json/parts.h"
#include "decoder/page/document.h"
#include "decoder/page/heap_data.h"
#include "decoder/page/metric_data.h"
#include "decoder/page/stack_data.h"

enum {
    PAUSE_LIMIT = 10000
};

void prepare_page(struct profile *profile, struct export *export G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) metrics = named_metrics();
    for (guint i = 0; i < metrics->len; i++) {
        struct tally *tally = profile_tally(profile, g_ptr_array_index(metrics, i));
        if (!tally->buckets)
            tally_keep_buckets(tally, profile->filter->from_ns);
    }
    profile->shots->with_graph[0] = 1;
    profile->shots->with_graph[1] = LAST_SHOT;
}

/* Returns the length of the time that the page covers. */
static guint64 add_logs(JsonObject *root, const struct profile *profile)
{
    JsonArray *list = json_add_array(root, "logs");
    guint64 end_ns = 0;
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
        end_ns = MAX(end_ns, recording->duration_ns);
    }
    end_ns = MAX(MIN(end_ns, profile->filter->to_ns), profile->filter->from_ns);
    json_set_number(root, "from_ns", profile->filter->from_ns);
    json_set_number(root, "to_ns", end_ns);
    json_object_set_boolean_member(root, "filtered", filter_is_active(profile->filter));
    return end_ns - profile->filter->from_ns;
}

static void add_threads(JsonObject *root, const struct profile *profile)
{
    JsonArray *list = json_add_array(root, "threads");
    g_autoptr(GPtrArray) threads = profile_threads(profile);
    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);
        g_autofree char *label = thread_label(thread);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "name", label);
        json_set_number(object, "index", thread->index);
        json_set_number(object, "pid", thread->recording->pid);
        json_set_number(object, "start_ns", thread->start_ns);
        json_set_number(object, "end_ns", MIN(thread->end_ns, thread->recording->duration_ns));
    }
}

static void add_open_waits(JsonObject *root, const struct profile *profile)
{
    JsonArray *list = json_add_array(root, "open_waits");
    for (guint i = 0; i < profile->unfinished->len; i++) {
        const struct unfinished *open = &g_array_index(profile->unfinished, struct unfinished, i);
        if (!open->lock)
            continue;
        g_autofree char *label = thread_label(open->thread);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "thread", label);
        json_object_set_string_member(object, "lock", open->lock->name);
        json_set_number(object, "ns", open->waited_ns);
    }
}

/* If there are more than PAUSE_LIMIT, neighbouring ones are summed. */
static void add_pauses(JsonArray *list, const GArray *all, gboolean are_collections)
{
    guint group = all->len / PAUSE_LIMIT + 1;
    for (guint i = 0; i < all->len; i += group) {
        struct collection sum = {0};
        guint64 start_ns = G_MAXUINT64;
        guint64 pinned_bytes = FIELD_ABSENT;
        for (guint j = i; j < MIN(i + group, all->len); j++) {
            const struct collection *collection = &g_array_index(all, struct collection, j);
            start_ns =
                MIN(start_ns, collection->time_ns - MIN(collection->time_ns, collection->pause_ns));
            sum.time_ns = MAX(sum.time_ns, collection->time_ns);
            sum.pause_ns += collection->pause_ns;
            sum.heap_bytes = MAX(sum.heap_bytes, collection->heap_bytes);
            pinned_bytes = collection->heaps[HEAP_PINNED];
            sum.generation = MAX(sum.generation, collection->generation);
        }
        JsonObject *object = json_append_object(list);
        json_set_number(object, "start_ns", start_ns);
        json_set_number(object, "time_ns", sum.time_ns);
        json_set_number(object, "ns", sum.pause_ns);
        json_set_number(object, "count", MIN(group, all->len - i));
        if (!are_collections)
            continue;
        json_set_number(object, "heap_bytes", sum.heap_bytes);
        if (pinned_bytes != FIELD_ABSENT)
            json_set_number(object, "pinned_bytes", pinned_bytes);
        json_set_number(object, "generation", sum.generation);
    }
}

static void describe_profile(JsonObject *root, struct profile *profile)
{
    json_add_caveats(root, profile);
    guint64 span_ns = add_logs(root, profile);
    add_stack_data(root, profile, span_ns);
}

void write_page(FILE *out, struct profile *profile, const struct export *export)
{
    g_autoptr(JsonObject) root = json_object_new();
    add_metric_data(root);
    json_object_set_string_member(root, "first_metric", export->metric ? export->metric->name : "");
    JsonObject *run = json_add_object(root, "run");
    describe_profile(run, profile);
    guint64 cpu_ns = tally_total(profile->tallies[TOPIC_CPU]).of[MEASURE_NS];
    json_object_set_double_member(run, "recorder_share",
                                  (double)profile->recorder_ns / (double)MAX(cpu_ns, 1));
    json_set_number(run, "unsampled_ns", tally_total(profile->omissions.unsampled).of[MEASURE_NS]);
    add_threads(run, profile);
    add_open_waits(run, profile);
    add_pauses(json_add_array(run, "pauses"), profile->collector.collections, TRUE);
    add_pauses(json_add_array(run, "other_pauses"), profile->collector.other_pauses, FALSE);
    add_heap_data(run, profile->shots);
    write_document(out, root);
}

void write_diff_page(FILE *out, struct profile *before, struct profile *after,
                     const GArray *comparisons)
{
    g_autoptr(JsonObject) root = json_object_new();
    add_metric_data(root);
    JsonArray *names = json_add_array(root, "compared");
    for (guint i = 0; i < comparisons->len; i++)
        json_array_add_string_element(
            names, g_array_index(comparisons, struct comparison, i).metric->name);
    describe_profile(json_add_object(root, "before"), before);
    describe_profile(json_add_object(root, "after"), after);
    write_document(out, root);
}
