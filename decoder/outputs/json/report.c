#include "decoder/outputs/json/report.h"

#include "decoder/analyses/grouping.h"
#include "decoder/outputs/json/cpu_pressure.h"
#include "decoder/outputs/json/culprits.h"
#include "decoder/outputs/json/findings.h"
#include "decoder/outputs/json/gc.h"
#include "decoder/outputs/json/heap.h"
#include "decoder/outputs/json/listing.h"
#include "decoder/outputs/json/locks.h"
#include "decoder/outputs/json/parts.h"
#include "decoder/outputs/json/pool_load.h"
#include "decoder/outputs/json/processes.h"
#include "decoder/outputs/json/requests.h"
#include "decoder/outputs/json/table.h"
#include "decoder/outputs/json/thread_pools.h"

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

static void add_logs(JsonObject *root, const struct profile *profile)
{
    const GPtrArray *recordings = profile->recordings;
    const char *arch = ((const struct recording *)g_ptr_array_index(recordings, 0))->arch;
    guint64 lost_events = 0;
    JsonArray *list = json_array_new();
    g_autoptr(Processes) processes = profile_processes(profile);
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
        json_describe_process(object, process_of(processes, recording));
        set_ending(object, recording);
        json_object_set_string_member(object, "host", recording->host);
        json_object_set_string_member(object, "recording", recording->id);
        json_add_named_values(object, "labels", recording->labels);
        if (recording->states_settings)
            json_add_named_values(object, "settings", recording->settings);
        else
            json_add_object(object, "settings");
    }
    json_set_number(root, "lost_events", lost_events);
    json_object_set_string_member(root, "arch", arch);
    json_object_set_array_member(root, "logs", list);
}

static void add_unfinished(JsonObject *root, const struct profile *profile, guint limit)
{
    const GArray *all = profile->unfinished;
    JsonArray *list = json_add_array(root, "open");
    for (guint i = 0; i < MIN(all->len, limit); i++) {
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
            g_autofree char *holder =
                unfinished_holder(open) ? thread_label(unfinished_holder(open)) : NULL;
            if (holder)
                json_object_set_string_member(lock, "holder", holder);
        }
        if (open->wait) {
            JsonObject *wait = json_add_object(object, "wait");
            json_object_set_string_member(wait, "call", open->wait->name);
            json_set_number(wait, "wait_ns", open->waited_ns);
            json_add_frames(wait, open->wait_stack);
        }
    }
}

static void add_shots(JsonObject *root, const struct profile *profile, guint limit)
{
    json_add_shots(root, profile->shots, limit);
}

static void add_exception_messages(JsonObject *root, const struct profile *profile, guint limit)
{
    g_autoptr(GPtrArray) classes = exception_messages_by_class(&profile->exception_messages);
    JsonArray *list = json_add_array(root, "exception_messages");
    for (guint i = 0; i < MIN(classes->len, limit); i++) {
        const GPtrArray *messages = g_ptr_array_index(classes, i);
        const struct exception_message *const *all = (const void *)messages->pdata;
        JsonObject *class = json_append_object(list);
        json_set_symbol(class, "class", all[0]->class);
        JsonArray *rows = json_add_array(class, "messages");
        for (guint j = 0; j < MIN(messages->len, limit); j++) {
            JsonObject *row = json_append_object(rows);
            json_object_set_string_member(row, "message", all[j]->text);
            json_set_number(row, "count", all[j]->count);
        }
    }
}

typedef void topic_writer(JsonObject *root, const struct profile *profile, guint limit);

/* For the topics that have more to say than a table does. */
static topic_writer *const special_writers[TOPIC_COUNT] = {
    [TOPIC_OPEN] = add_unfinished,           [TOPIC_GC] = json_add_collections,
    [TOPIC_HEAPSHOTS] = add_shots,           [TOPIC_HANDLES] = json_add_handles,
    [TOPIC_COUNTERS] = json_add_counters,    [TOPIC_THREADS] = json_add_thread_pools,
    [TOPIC_FINDINGS] = json_add_findings,    [TOPIC_EXCEPTIONS] = add_exception_messages,
    [TOPIC_LOCKS] = json_add_each_lock,      [TOPIC_REQUESTS] = json_add_requests,
    [TOPIC_AWAITS] = json_add_await_remarks, [TOPIC_POOL] = json_add_pool_load,
};

static void add_topic(JsonObject *root, const struct profile *profile, const struct topic *topic,
                      guint limit)
{
    if (profile->tallies[topic->id])
        json_append_table(json_add_array(root, topic->json_key), topic, profile->tallies[topic->id],
                          topic->id == TOPIC_JIT ? profile->tiers.tally : NULL, profile->catalog,
                          limit);
    struct listing listing;
    if (listing_build(&listing, profile, topic->id)) {
        json_append_listing(json_add_array(root, topic->json_key), &listing, limit);
        listing_clear(&listing);
    }
    if (special_writers[topic->id])
        special_writers[topic->id](root, profile, limit);
}

/* The topics' own lists have the groups of the classes. This adds those of the code. */
static void add_groups(JsonObject *root, const struct profile *profile,
                       const struct report_view *view)
{
    enum grouping grouping = profile->filter->grouping;
    JsonObject *groups = json_add_object(root, "groups");
    json_object_set_string_member(groups, "by", grouping_names[grouping]);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        if (!topic_has_stacks_of_classes(topic))
            continue;
        struct topic layout = layout_by_frame(topic, grouping);
        json_append_table(json_add_array(groups, topic->json_key), &layout,
                          profile->tallies[topic->id], NULL, profile->catalog,
                          view->topics & TOPIC_BIT(topic->id) ? view->rows : 0);
    }
}

void print_json_report(FILE *out, const struct profile *profile, const struct report_view *view)
{
    g_autoptr(JsonObject) root = json_object_new();
    json_add_caveats(root, profile);
    add_logs(root, profile);
    json_object_set_boolean_member(root, "allocations_estimated",
                                   profile->allocations.sample_count > 0);
    json_set_number(root, "recorder_ns", profile->recorder_ns);
    json_set_number(root, "unsampled_ns", tally_total(profile->omissions.unsampled).of[MEASURE_NS]);
    json_set_number(root, "idle_wall_ns", profile->idle_wall_ns);
    json_set_number(root, "idle_wait_ns", profile->idle_wait_ns);
    json_set_number(root, "stack_fallbacks", profile->omissions.stack_fallbacks);
    json_add_cpu_pressure(root, &profile->cpu_pressure);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        add_topic(root, profile, topic, view->topics & TOPIC_BIT(topic->id) ? view->rows : 0);
    json_add_program(root, profile, view);
    if (profile->filter->grouping)
        add_groups(root, profile, view);
    json_print(out, root);
}
