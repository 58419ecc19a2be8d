#include "decoder/analyses/profile.h"

#include "decoder/analyses/allocation_lines.h"
#include "decoder/analyses/folding.h"
#include "decoder/analyses/grouping.h"
#include "decoder/analyses/idle.h"
#include "decoder/analyses/plain_events.h"
#include "decoder/analyses/roles.h"
#include "decoder/analyses/stack_filter.h"
#include "decoder/model/order.h"
#include "decoder/model/thread_names.h"

static struct tally *add_tally(struct profile *profile)
{
    struct tally *tally = tally_new();
    g_ptr_array_add(profile->all_tallies, tally);
    return tally;
}

static void take_plain_event(const struct topic *topic, const struct event *event, gpointer data)
{
    struct profile *profile = data;
    if (filter_wants_time(profile->filter, event->time_ns))
        tally_add(profile->tallies[topic->id], read_plain_event(topic, event, profile->catalog),
                  event->time_ns);
}

static void start_topics(struct profile *profile)
{
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        if (topic_metric_count(topic) > 0)
            profile->tallies[topic->id] = add_tally(profile);
        if (topic->event)
            subscribe_to_topic(profile->events, topic, take_plain_event, profile);
    }
}

/* A shot that begins within the filter's time is taken whole. */
static void take_heap_walk(const struct event *event, gpointer data)
{
    struct profile *profile = data;
    if (event->code == EVENT_GAP || profile->shots->open ||
        filter_wants_time(profile->filter, event->time_ns))
        shots_take(profile->shots, event);
}

static void subscribe_heap_shots(struct profile *profile)
{
    subscribe_to_flag(profile->events, EVENT_IS_HEAP_WALK, take_heap_walk, profile);
    subscribe(profile->events, EVENT_GAP, take_heap_walk, profile);
}

static void start_requests(struct profile *profile)
{
    requests_init(&profile->requests, profile->events, profile->catalog,
                  &profile->operation_filter);
    struct waterfalls *waterfalls = profile->requests.waterfalls;
    replay_set_operation_listener(profile->replay,
                                  (struct interval_sink){waterfalls_take_wait, waterfalls});
    profile->awaits = (struct awaits){.tally = profile->tallies[TOPIC_AWAITS],
                                      .catalog = profile->catalog,
                                      .stacks = profile->async_stacks,
                                      .wanted = &profile->operation_filter,
                                      .waterfalls = waterfalls};
    awaits_init(&profile->awaits, profile->events);
}

struct profile *profile_new(const struct filter *filter)
{
    struct profile *profile = g_new0(struct profile, 1);
    struct catalog *catalog = catalog_new();
    struct dispatcher *events = dispatcher_new();
    profile->catalog = catalog;
    profile->filter = filter;
    profile->events = events;
    profile->recordings = g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);
    profile->all_tallies = g_ptr_array_new_with_free_func((GDestroyNotify)tally_free);
    profile->unfinished = g_array_new(FALSE, FALSE, sizeof(struct unfinished));
    profile->findings = g_ptr_array_new();
    /* These two change what all later subscribers get. */
    operation_filter_init(&profile->operation_filter, events, filter);
    profile->async_stacks = async_stacks_new(events, catalog);
    start_topics(profile);
    profile->idle_wall = add_tally(profile);

    struct tally *unfreed_handles[HANDLE_TYPE_COUNT];
    for (int type = 0; type < HANDLE_TYPE_COUNT; type++)
        unfreed_handles[type] = add_tally(profile);
    allocations_init(&profile->allocations, events, filter, profile->tallies[TOPIC_ALLOCATIONS]);
    collector_init(&profile->collector, events, catalog, filter, add_tally(profile));
    counters_init(&profile->counters, events, catalog, filter);
    cpu_pressure_init(&profile->cpu_pressure, events, filter);
    exception_messages_init(&profile->exception_messages, events, filter);
    handles_init(&profile->handles, events, filter, unfreed_handles);
    loader_init(&profile->loader, events, catalog);
    locks_init(&profile->locks, events, catalog, filter);
    omissions_init(&profile->omissions, events, catalog, filter, add_tally(profile));
    pool_load_init(&profile->pool_load, events, filter);
    tiers_init(&profile->tiers, events, catalog, filter, add_tally(profile));
    profile->replay = replay_new(events, catalog, filter, profile->tallies, &profile->locks);
    profile->shots = shots_new(catalog);
    start_requests(profile);
    subscribe_heap_shots(profile);
    return profile;
}

struct profile *profile_new_for_heap_shots(const struct filter *filter)
{
    struct profile *profile = profile_new(filter);
    profile->has_only_heap_shots = TRUE;
    dispatcher_free(profile->events);
    profile->events = dispatcher_new();
    subscribe_heap_shots(profile);
    return profile;
}

void profile_free(struct profile *profile)
{
    g_clear_pointer(&profile->groups, code_groups_free);
    shots_free(profile->shots);
    replay_free(profile->replay);
    awaits_clear(&profile->awaits);
    async_stacks_free(profile->async_stacks);
    operation_filter_clear(&profile->operation_filter);
    requests_clear(&profile->requests);
    omissions_clear(&profile->omissions);
    locks_clear(&profile->locks);
    pool_load_clear(&profile->pool_load);
    loader_clear(&profile->loader);
    handles_clear(&profile->handles);
    cpu_pressure_clear(&profile->cpu_pressure);
    exception_messages_clear(&profile->exception_messages);
    allocations_clear(&profile->allocations);
    counters_clear(&profile->counters);
    collector_clear(&profile->collector);
    g_ptr_array_unref(profile->findings);
    g_array_unref(profile->unfinished);
    g_ptr_array_unref(profile->all_tallies);
    g_ptr_array_unref(profile->recordings);
    dispatcher_free(profile->events);
    catalog_free(profile->catalog);
    g_free(profile);
}

struct event_sink profile_sink(struct profile *profile)
{
    return dispatcher_sink(profile->events);
}

void profile_add_recording(struct profile *profile, struct recording *recording)
{
    replay_end_recording(profile->replay, recording, profile->unfinished);
    locks_end_recording(&profile->locks, recording);
    shots_end_recording(profile->shots);
    collector_end_recording(&profile->collector, recording);
    handles_end_recording(&profile->handles);
    pool_load_end_recording(&profile->pool_load, recording);
    loader_end_recording(&profile->loader);
    awaits_end_recording(&profile->awaits, recording);
    async_stacks_end_recording(profile->async_stacks);
    waterfalls_end_recording(profile->requests.waterfalls);
    g_ptr_array_add(profile->recordings, recording);
}

/* The tallies of the topics that have any of the flags. The caller frees the array. */
static GPtrArray *tallies_with(const struct profile *profile, enum topic_flag flags)
{
    GPtrArray *tallies = g_ptr_array_new();
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        if (topic_has(topic, flags))
            g_ptr_array_add(tallies, profile->tallies[topic->id]);
    return tallies;
}

static gboolean is_in_recorder(const struct stack *stack)
{
    while (stack->method && stack->method->role != ROLE_RECORDER)
        stack = stack->parent;
    return stack->method != NULL;
}

static struct tally *recorder_samples(const struct profile *profile)
{
    const GPtrArray *cells = profile->tallies[TOPIC_CPU]->cells;
    struct tally *own = tally_new();
    for (guint i = 0; i < cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(cells, i);
        if (is_in_recorder(cell->stack))
            tally_add(own, *cell, 0);
    }
    return own;
}

/* The recorder's frames are native. So its samples are picked out before those are dropped, and
 * then filtered like the others. */
static void apply_filter(struct profile *profile)
{
    struct tally *recorder = recorder_samples(profile);
    if (profile->filter->managed_only) {
        g_autoptr(GPtrArray) sampled = tallies_with(profile, TOPIC_SAMPLES_TIME);
        g_ptr_array_add(sampled, recorder);
        fold_native_frames(sampled, profile->catalog);
    }
    for (guint i = 0; i < profile->all_tallies->len; i++)
        filter_apply(profile->filter, profile->catalog, g_ptr_array_index(profile->all_tallies, i));
    filter_apply(profile->filter, profile->catalog, profile->locks.waits);
    filter_apply(profile->filter, profile->catalog, recorder);
    profile->recorder_ns = tally_total(recorder).of[MEASURE_NS];
    tally_free(recorder);
}

static void leave_out_idle_time(struct profile *profile)
{
    if (filter_wants_idle_time(profile->filter))
        return;
    profile->idle_wall_ns = move_idle_samples(profile->tallies[TOPIC_WALL], profile->idle_wall);
    awaits_drop_idle(&profile->awaits);
    profile->idle_wait_ns = drop_idle_waits(profile->tallies[TOPIC_WAITS]);
    GArray *unfinished = profile->unfinished;
    guint kept = 0;
    for (guint i = 0; i < unfinished->len; i++) {
        struct unfinished open = g_array_index(unfinished, struct unfinished, i);
        if (open.wait && is_idle_wait(&(struct cell){
                             .thread = open.thread, .stack = open.wait_stack, .route = open.route}))
            open.wait = NULL;
        if (open.calls || open.lock || open.wait)
            g_array_index(unfinished, struct unfinished, kept++) = open;
    }
    g_array_set_size(unfinished, kept);
}

DEFINE_ORDER(longer_wait_first, unfinished, waited_ns, DESCENDING)

void profile_finish(struct profile *profile)
{
    catalog_name_state_machines(profile->catalog);
    assign_roles(profile->catalog, profile->recordings, profile->filter->program);
    leave_out_idle_time(profile);
    g_array_sort(profile->unfinished, longer_wait_first);
    requests_finish(&profile->requests);
    awaits_finish(&profile->awaits, &profile->requests);
    counters_rank(&profile->counters);
    exception_messages_finish(&profile->exception_messages);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        struct tally *tally = profile->tallies[topic->id];
        if (tally)
            profile->populations[topic->id] =
                noise_settle(topic, tally, profile->filter, profile->catalog);
    }
    divide_among_lines(profile->allocations.tally, profile->allocations.line_samples,
                       profile->catalog);
    apply_filter(profile);
}

/* A wrapper's calls and compilations are its own, so those topics keep their frames. */
void profile_fold(struct profile *profile)
{
    g_autoptr(GPtrArray) with_stacks = tallies_with(profile, TOPIC_SAMPLES_TIME | TOPIC_BY_CLASS);
    g_autoptr(GPtrArray) waiting = tallies_with(profile, TOPIC_INCLUDES_WAITING);
    g_ptr_array_add(with_stacks, profile->locks.holders);
    g_autoptr(GPtrArray) blocking = g_ptr_array_new();
    g_ptr_array_add(blocking, profile->tallies[TOPIC_WAITS]);
    g_ptr_array_add(blocking, profile->locks.holders);
    if (!profile->filter->keeps_glue) {
        fold_glue(with_stacks, profile->catalog);
        fold_insides_of_waits(blocking, profile->catalog);
    }
    if (profile->filter->managed_waits)
        fold_native_frames(waiting, profile->catalog);
}

/* The classes of three tallies are kinds of wait, tiers and the reasons for collections, and stay.
 */
void profile_group(struct profile *profile)
{
    if (!profile->filter->grouping)
        return;
    /* On .NET, the core library's way of waiting would get all the waits. */
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    g_ptr_array_add(waits, profile->tallies[TOPIC_LOCKS]);
    fold_locking_frames(waits, profile->catalog);
    g_ptr_array_index(waits, 0) = profile->tallies[TOPIC_WAITS];
    fold_waiting_frames(waits, profile->catalog);
    profile->groups = code_groups_new(profile->catalog, profile->filter->grouping);
    g_autoptr(GPtrArray) tallies = g_ptr_array_new();
    g_ptr_array_extend(tallies, profile->all_tallies, NULL, NULL);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        if (!topic_can_be_grouped(topic))
            g_ptr_array_remove(tallies, profile->tallies[topic->id]);
    group_frames(profile->groups, tallies);
    g_ptr_array_remove(tallies, profile->tallies[TOPIC_WAITS]);
    g_ptr_array_remove(tallies, profile->tiers.tally);
    g_ptr_array_remove(tallies, profile->collector.triggers);
    group_classes(profile->groups, tallies);
}

gboolean profile_is_complete(const struct profile *profile)
{
    for (guint i = 0; i < profile->recordings->len; i++)
        if (!recording_is_complete(g_ptr_array_index(profile->recordings, i)))
            return FALSE;
    for (guint i = 0; i < profile->shots->list->len; i++)
        if (!((const struct heap_shot *)g_ptr_array_index(profile->shots->list, i))->whole)
            return FALSE;
    return TRUE;
}

GPtrArray *profile_threads(const struct profile *profile)
{
    GPtrArray *threads = g_ptr_array_new();
    for (guint i = 0; i < profile->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(profile->recordings, i);
        g_autoptr(GPtrArray) named = g_ptr_array_new();
        for (guint j = 0; j < recording->threads->len; j++)
            thread_list_names(g_ptr_array_index(recording->threads, j), named);
        for (guint j = 0; j < named->len; j++) {
            struct thread *thread = g_ptr_array_index(named, j);
            if (filter_wants_thread(profile->filter, thread) &&
                thread->start_ns < profile->filter->to_ns &&
                thread->end_ns >= profile->filter->from_ns)
                g_ptr_array_add(threads, thread);
        }
    }
    return threads;
}

struct tally *profile_tally(const struct profile *profile, const struct metric *metric)
{
    return profile->tallies[metric_topic(metric)->id];
}

gboolean profile_has_data(const struct profile *profile, const struct metric *metric)
{
    const struct tally *tally = profile_tally(profile, metric);
    return topic_has(metric_topic(metric), TOPIC_MAY_BE_EMPTY)
               ? !tally_is_empty(tally)
               : tally_total(tally).of[metric->measure] > 0;
}

const struct metric *profile_main_metric(const struct profile *profile)
{
    g_autoptr(GPtrArray) metrics = named_metrics();
    for (guint i = 0; i < metrics->len; i++)
        if (profile_has_data(profile, g_ptr_array_index(metrics, i)))
            return g_ptr_array_index(metrics, i);
    return NULL;
}

guint64 profile_sample_count(const struct profile *profile, const struct topic *topic)
{
    if (topic_has(topic, TOPIC_SAMPLES_TIME))
        return tally_total(profile->tallies[topic->id]).of[MEASURE_COUNT];
    if (topic->id == TOPIC_AWAITS)
        return profile->awaits.is_sampled ? profile->awaits.recorded_count : 0;
    return topic->id == TOPIC_ALLOCATIONS ? profile->allocations.sample_count : 0;
}

gboolean profile_is_estimated(const struct profile *profile, const struct topic *topic)
{
    return !topic_has(topic, TOPIC_SAMPLES_TIME) && profile_sample_count(profile, topic) > 0;
}

gboolean profile_reuses_exceptions(const struct profile *profile)
{
    const guint64 usual_rethrows_each = 50;
    return tally_total(profile->tallies[TOPIC_RETHROWS]).of[MEASURE_COUNT] >
           usual_rethrows_each * tally_total(profile->tallies[TOPIC_EXCEPTIONS]).of[MEASURE_COUNT];
}
