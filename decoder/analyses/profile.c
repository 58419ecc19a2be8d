#include "decoder/analyses/profile.h"

#include "decoder/analyses/activity.h"
#include "decoder/analyses/stack_filter.h"
#include "decoder/model/order.h"

#include <math.h>

const char *const heap_names[HEAP_COUNT] = {"gen0", "gen1", "gen2", "loh", "poh"};

struct profile *profile_new(const struct filter *filter)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->catalog = catalog_new();
    profile->filter = filter;
    profile->recordings = g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        profile->tallies[topic] = tally_new();
    profile->collections = g_array_new(FALSE, FALSE, sizeof(struct collection));
    profile->segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
    profile->shots = shots_new(profile->catalog);
    handles_init(&profile->handles);
    counters_init(&profile->counters);
    profile->unfinished = g_array_new(FALSE, FALSE, sizeof(struct unfinished));
    profile->domains = g_ptr_array_new_with_free_func(g_free);
    profile->images = g_ptr_array_new_with_free_func(g_free);
    profile->untimed_threads = g_ptr_array_new();
    profile->activities = g_array_new(FALSE, TRUE, sizeof(struct activity));
    profile->live_domains = g_hash_table_new(NULL, NULL);
    profile->images_by_identity = g_hash_table_new(NULL, NULL);
    return profile;
}

void profile_free(struct profile *profile)
{
    g_hash_table_unref(profile->images_by_identity);
    g_hash_table_unref(profile->live_domains);
    g_array_unref(profile->activities);
    g_ptr_array_unref(profile->untimed_threads);
    g_ptr_array_unref(profile->images);
    g_ptr_array_unref(profile->domains);
    g_array_unref(profile->unfinished);
    counters_clear(&profile->counters);
    handles_clear(&profile->handles);
    shots_free(profile->shots);
    g_array_unref(profile->segments);
    g_array_unref(profile->collections);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        tally_free(profile->tallies[topic]);
    g_ptr_array_unref(profile->recordings);
    catalog_free(profile->catalog);
    g_free(profile);
}

G_GNUC_NO_INLINE static struct activity *begin_activity(struct profile *profile,
                                                        const struct thread *thread)
{
    if (thread->index >= profile->activities->len)
        g_array_set_size(profile->activities, thread->index + 1);
    struct activity *activity = &g_array_index(profile->activities, struct activity, thread->index);
    *activity = (struct activity){
        .thread = thread,
        .catalog = profile->catalog,
        .filter = profile->filter,
        .calls = {.tally = profile->tallies[TOPIC_CALLS], .open = profile->catalog->root},
        .spans = {.tally = profile->tallies[TOPIC_SPANS], .open = profile->catalog->root},
        .wait.tally = profile->tallies[TOPIC_LOCKS],
        .finalizer.tally = profile->tallies[TOPIC_FINALIZERS]};
    return activity;
}

static inline struct activity *known_activity(struct profile *profile, const struct thread *thread)
{
    struct activity *all = (struct activity *)(void *)profile->activities->data;
    return thread->index < profile->activities->len && all[thread->index].thread
               ? &all[thread->index]
               : NULL;
}

static struct activity *activity_of(struct profile *profile, const struct thread *thread)
{
    struct activity *known = known_activity(profile, thread);
    return known ? known : begin_activity(profile, thread);
}

static struct loaded_image *loaded_image(struct profile *profile, const struct image *image)
{
    struct loaded_image *loaded = g_hash_table_lookup(profile->images_by_identity, image);
    if (!loaded) {
        loaded = g_new0(struct loaded_image, 1);
        loaded->image = image;
        g_ptr_array_add(profile->images, loaded);
        g_hash_table_insert(profile->images_by_identity, (gpointer)image, loaded);
    }
    return loaded;
}

/* Mono names a domain before or after it reports the load, and reuses the numbers at once. */
static struct domain *live_domain(struct profile *profile, guint64 number, guint64 time_ns)
{
    struct domain *domain = g_hash_table_lookup(profile->live_domains, GUINT_TO_POINTER(number));
    if (!domain) {
        domain = g_new(struct domain, 1);
        *domain = (struct domain){number, "", time_ns, G_MAXUINT64};
        g_ptr_array_add(profile->domains, domain);
        g_hash_table_insert(profile->live_domains, GUINT_TO_POINTER(number), domain);
    }
    return domain;
}

static void take_loader_event(struct profile *profile, const struct event *event)
{
    switch (event->code) {
    case EVENT_image_load:
        if (event->as.image_load.image)
            loaded_image(profile, event->as.image_load.image)->loads++;
        break;
    case EVENT_image_unload:
        if (event->as.image_unload.image)
            loaded_image(profile, event->as.image_unload.image)->unloads++;
        break;
    case EVENT_domain_load:
        live_domain(profile, event->as.domain_load.domain, event->time_ns);
        break;
    case EVENT_domain_name:
        live_domain(profile, event->as.domain_name.domain, event->time_ns)->name =
            catalog_text(profile->catalog, event->as.domain_name.name);
        break;
    case EVENT_domain_unload:
        live_domain(profile, event->as.domain_unload.domain, 0)->unload_ns = event->time_ns;
        g_hash_table_remove(profile->live_domains,
                            GUINT_TO_POINTER(event->as.domain_unload.domain));
        break;
    default:
        break;
    }
}

static inline void count_in(struct tally *tally, struct cell cell, guint64 time_ns)
{
    amounts_add(tally_at(tally, cell.thread, cell.stack, cell.class), &cell.amounts);
    if (G_UNLIKELY(tally->slices))
        slices_add(tally->slices, cell, time_ns);
}

static inline void add(struct profile *profile, enum topic topic, const struct event *event,
                       const struct stack *stack, const struct symbol *class, guint64 bytes,
                       guint64 ns)
{
    if (filter_wants_time(profile->filter, event->time_ns))
        count_in(profile->tallies[topic],
                 (struct cell){event->thread, stack, class, {{1, bytes, ns}}}, event->time_ns);
}

/* These come from the recorder's own threads, and name the thread that they are about. */
static void add_time(struct profile *profile, enum topic topic, const struct event *event,
                     struct thread *thread, const struct stack *stack, guint64 ns)
{
    if (filter_wants_time(profile->filter, event->time_ns))
        count_in(profile->tallies[topic], (struct cell){thread, stack, NULL, {{1, 0, ns}}},
                 event->time_ns);
}

static void add_unsampled(struct profile *profile, const struct event *event)
{
    const __typeof__(event->as.unsampled) *unsampled = &event->as.unsampled;
    if (unsampled->cpu_ns > 0)
        add_time(profile, TOPIC_UNSAMPLED, event, unsampled->thread, profile->catalog->root,
                 unsampled->cpu_ns);
    profile->missed_wall_ns += unsampled->wall_ns;
    if (unsampled->lacked_timer)
        g_ptr_array_add(profile->untimed_threads, unsampled->thread);
}

/* It stands for the inverse of its chance to be sampled. What rounding takes from one goes to the
 * next. */
static void add_sampled_allocation(struct profile *profile, const struct event *event)
{
    const __typeof__(event->as.alloc_sample) *sample = &event->as.alloc_sample;
    if (!filter_wants_time(profile->filter, event->time_ns))
        return;
    double size = (double)CLAMP(sample->size, 1, G_MAXINT64 / 2);
    double objects = -1 / expm1(-size / (double)CLAMP(sample->interval, 1, G_MAXUINT32));
    double count = round(objects + profile->count_remainder);
    profile->count_remainder += objects - count;
    profile->allocations_sampled++;
    count_in(profile->tallies[TOPIC_ALLOCATIONS],
             (struct cell){event->thread,
                           sample->site->stack,
                           sample->site->class,
                           {{(guint64)count, (guint64)round(objects * size)}}},
             event->time_ns);
}

static void add_compilation(struct profile *profile, const struct event *event)
{
    static const char *const tier_names[TIER_COUNT] = {[TIER_UNOPTIMIZED] = "unoptimized",
                                                       [TIER_OPTIMIZED] = "optimized",
                                                       [TIER_0] = "tier0",
                                                       [TIER_1] = "tier1",
                                                       [TIER_1_OSR] = "tier1-osr",
                                                       [TIER_0_INSTRUMENTED] = "tier0-instrumented",
                                                       [TIER_1_INSTRUMENTED] =
                                                           "tier1-instrumented"};
    const __typeof__(event->as.jit) *jit = &event->as.jit;
    struct catalog *catalog = profile->catalog;
    const char *tier = jit->tier < TIER_COUNT ? tier_names[jit->tier] : "other";
    add(profile, TOPIC_JIT, event, catalog_stack(catalog, catalog->root, jit->method->method),
        tier ? catalog_symbol(catalog, tier, "") : NULL, jit->size, jit->duration);
}

static void add_collection(struct profile *profile, const struct event *event)
{
    const __typeof__(event->as.gc) *gc = &event->as.gc;
    struct collection collection = {event->time_ns,
                                    gc->generation,
                                    gc->pause,
                                    gc->heap_bytes,
                                    {gc->gen0, gc->gen1, gc->gen2, gc->loh, gc->poh},
                                    {gc->gen0_promoted, gc->gen1_promoted, gc->gen2_promoted,
                                     gc->loh_promoted, gc->poh_promoted},
                                    gc->shot != 0,
                                    event->recording};
    if (filter_wants_time(profile->filter, event->time_ns))
        g_array_append_val(profile->collections, collection);
}

G_GNUC_NO_INLINE static void take_any_event(struct profile *profile, const struct event *event)
{
    const __typeof__(event->as) *as = &event->as;
    if (event->code == EVENT_GAP ||
        (event->code >= EVENT_gc_begin && event->code <= EVENT_shot_end)) {
        if (event->code == EVENT_GAP || filter_wants_time(profile->filter, event->time_ns) ||
            profile->shots->open)
            shots_take(profile->shots, event);
        if (event->code != EVENT_GAP)
            return;
    }
    if (profile->heap_only)
        return;
    switch (event->code) {
    case EVENT_enter:
        activity_enter_slowly(activity_of(profile, event->thread), as->enter.method->method,
                              event->time_ns);
        break;
    case EVENT_leave:
        activity_leave_slowly(activity_of(profile, event->thread), event->time_ns);
        break;
    case EVENT_alloc:
        add(profile, TOPIC_ALLOCATIONS, event, as->alloc.site->stack, as->alloc.site->class,
            as->alloc.site->size, 0);
        break;
    case EVENT_alloc_sized:
        add(profile, TOPIC_ALLOCATIONS, event, as->alloc_sized.site->stack,
            as->alloc_sized.site->class, as->alloc_sized.size, 0);
        break;
    case EVENT_alloc_at:
        add(profile, TOPIC_ALLOCATIONS, event, as->alloc_at.site->stack, as->alloc_at.site->class,
            as->alloc_at.size, 0);
        break;
    case EVENT_alloc_sample:
        add_sampled_allocation(profile, event);
        break;
    case EVENT_handle_new:
    case EVENT_handle_free:
        handles_take(&profile->handles, event, profile->filter);
        break;
    case EVENT_still_calling:
        activity_restate(activity_of(profile, as->still_calling.thread), event);
        break;
    case EVENT_still_waiting:
        activity_restate(activity_of(profile, as->still_waiting.thread), event);
        break;
    case EVENT_counter:
        counters_take(&profile->counters, profile->catalog, event, profile->filter);
        break;
    case EVENT_sample:
        add_time(profile, TOPIC_CPU, event, as->sample.thread, as->sample.stack, as->sample.cpu_ns);
        break;
    case EVENT_wall_sample:
        add_time(profile, TOPIC_WALL, event, as->wall_sample.thread, as->wall_sample.stack,
                 as->wall_sample.wall_ns);
        break;
    case EVENT_unsampled:
        add_unsampled(profile, event);
        break;
    case EVENT_throw:
        add(profile, TOPIC_EXCEPTIONS, event, as->throw.stack, as->throw.class, 0, 0);
        break;
    case EVENT_jit:
        add_compilation(profile, event);
        break;
    case EVENT_pinned_alloc:
        add(profile, TOPIC_PINNED, event, as->pinned_alloc.site->stack,
            as->pinned_alloc.site->class, as->pinned_alloc.size, 0);
        break;
    case EVENT_segment:
        if (event->time_ns < profile->filter->to_ns)
            segments_take(profile->segments, event);
        break;
    case EVENT_gc:
        add_collection(profile, event);
        break;
    case EVENT_pause:
        if (filter_wants_time(profile->filter, event->time_ns))
            amounts_add(&profile->other_pauses, &(struct amounts){{1, 0, as->pause.pause}});
        break;
    case EVENT_stack_fallback:
        profile->stack_fallbacks++;
        break;
    case EVENT_call_too_deep:
        profile->calls_too_deep = TRUE;
        break;
    default:
        if (!activity_take(activity_of(profile, event->thread), event))
            take_loader_event(profile, event);
    }
}

/* Calls are spared the way through the large function. */
static void take_event(const struct event *event, gpointer data)
{
    struct profile *profile = data;
    struct activity *activity = profile->heap_only ? NULL : known_activity(profile, event->thread);
    if (activity && event->code == EVENT_enter)
        activity_enter(activity, event->as.enter.method->method, event->time_ns);
    else if (activity && event->code == EVENT_leave)
        activity_leave(activity, event->time_ns);
    else
        take_any_event(profile, event);
}

struct event_sink profile_sink(struct profile *profile)
{
    return (struct event_sink){take_event, profile};
}

static void note_unfinished(struct profile *profile, const struct activity *activity,
                            guint64 end_ns)
{
    const struct stack *calls = activity->calls.open;
    const struct cell *wait = activity->wait.open;
    gboolean in_calls = calls != profile->catalog->root && calls != profile->catalog->cut &&
                        recording_next_stop(activity->thread->recording, "calls",
                                            activity->calls.since_ns, end_ns) == end_ns;
    struct unfinished unfinished = {activity->thread, in_calls ? calls : NULL,
                                    wait ? wait->class : NULL, wait ? wait->stack : NULL,
                                    wait ? end_ns - MIN(end_ns, activity->wait.since_ns) : 0};
    if ((in_calls || wait) && filter_wants_thread(profile->filter, activity->thread))
        g_array_append_val(profile->unfinished, unfinished);
}

DEFINE_ORDER(longer_wait_first, unfinished, waited_ns, DESCENDING)

void profile_add_recording(struct profile *profile, struct recording *recording)
{
    for (guint i = profile->settled_threads; i < profile->activities->len; i++) {
        struct activity *activity = &g_array_index(profile->activities, struct activity, i);
        if (activity->thread) {
            note_unfinished(profile, activity, recording->duration_ns);
            activity_end(activity, recording->duration_ns);
        }
    }
    profile->settled_threads = profile->catalog->thread_count;
    shots_end_recording(profile->shots);
    handles_settle(&profile->handles, &profile->tallies[TOPIC_HANDLES], profile->filter);
    g_hash_table_remove_all(profile->live_domains);
    g_ptr_array_add(profile->recordings, recording);
}

void profile_finish(struct profile *profile)
{
    g_array_sort(profile->unfinished, longer_wait_first);
    counters_rank(&profile->counters);
    if (profile->filter->managed_only)
        tally_drop_native_frames(&profile->tallies[TOPIC_CPU], profile->catalog);
    if (profile->filter->managed_only || profile->filter->managed_wall)
        tally_drop_native_frames(&profile->tallies[TOPIC_WALL], profile->catalog);
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        filter_apply(profile->filter, profile->catalog, profile->tallies[topic]);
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
        for (guint j = 0; j < recording->threads->len; j++) {
            struct thread *thread = g_ptr_array_index(recording->threads, j);
            if (filter_wants_thread(profile->filter, thread) &&
                thread->start_ns < profile->filter->to_ns &&
                thread->end_ns >= profile->filter->from_ns)
                g_ptr_array_add(threads, thread);
        }
    }
    return threads;
}
