#include "decoder/stock_report/details.h"

#include "decoder/heap/referrers.h"
#include "decoder/model/order.h"

#include <inttypes.h>

struct wait {
    struct cell *cell;
    guint64 since_ns;
};

struct handle_change {
    guint64 time_ns;
    int step;
};

static void clear_shot(gpointer data)
{
    g_clear_pointer(&((struct shot_details *)data)->referrers, g_array_unref);
}

void details_free(struct details *details)
{
    for (int type = 0; type < HANDLE_TYPE_COUNT; type++)
        g_array_unref(details->handle_changes[type]);
    g_hash_table_unref(details->waits);
    g_hash_table_unref(details->longest_waits);
    tally_free(details->locks);
    g_array_unref(details->shots);
    g_array_unref(details->contexts);
    g_ptr_array_unref(details->assemblies);
    g_ptr_array_unref(details->images);
    g_free(details);
}

static gboolean wants_time(const struct details *details, const struct event *event)
{
    return filter_wants_time(details->profile->filter, event->time_ns);
}

static gboolean wants_time_and_thread(const struct details *details, const struct event *event)
{
    guint64 tid = details->profile->filter->tid;
    return wants_time(details, event) && (!tid || tid == event->thread->tid);
}

/* Unlike the profile, Mono's tool tells locks apart by address, and gives a wait no time unless it
 * ends. */
static void take_lock_wait(const struct event *event, gpointer data)
{
    struct details *details = data;
    if (!wants_time_and_thread(details, event))
        return;
    const __typeof__(event->as.lock_wait) *given = &event->as.lock_wait;
    g_autofree char *address = g_strdup_printf("0x%" PRIx64, given->object);
    const struct symbol *lock =
        given->object ? catalog_symbol(details->profile->catalog, address, "") : given->class;
    struct wait wait = {tally_find_or_add(details->locks, (struct cell){.thread = event->thread,
                                                                        .stack = given->stack,
                                                                        .class = lock}),
                        event->time_ns};
    wait.cell->amounts.of[MEASURE_COUNT]++;
    g_hash_table_insert(details->waits, event->thread, g_memdup2(&wait, sizeof wait));
    if (!g_hash_table_contains(details->longest_waits, lock))
        g_hash_table_insert(details->longest_waits, (gpointer)lock, g_new0(guint64, 1));
}

static void take_lock_end(const struct event *event, gpointer data)
{
    struct details *details = data;
    const struct wait *wait = g_hash_table_lookup(details->waits, event->thread);
    if (!wait)
        return;
    guint64 ns = filter_overlap(details->profile->filter, wait->since_ns, event->time_ns);
    guint64 *longest = g_hash_table_lookup(details->longest_waits, wait->cell->class);
    *longest = MAX(*longest, ns);
    wait->cell->amounts.of[MEASURE_NS] += ns;
    if (event->as.lock_end.acquired)
        details->locks_acquired++;
    else
        details->locks_given_up++;
    g_hash_table_remove(details->waits, event->thread);
}

static void note_handle(struct details *details, const struct event *event, guint64 type, int step)
{
    struct handle_change change = {event->time_ns, step};
    if (type < HANDLE_TYPE_COUNT && wants_time(details, event))
        g_array_append_val(details->handle_changes[type], change);
}

/* The profile subscribed first, so it has finished the shot by now. */
static void take_shot_end(const struct event *event G_GNUC_UNUSED, gpointer data)
{
    struct details *details = data;
    const struct shots *shots = details->profile->shots;
    struct heap_shot *shot = shots_find(shots, LAST_SHOT);
    if (!shot || details->shots->len == shot->number)
        return;
    g_array_set_size(details->shots, shot->number);
    struct shot_details *found =
        &g_array_index(details->shots, struct shot_details, shot->number - 1);
    for (int kind = 0; kind < ROOT_KIND_COUNT; kind++)
        found->roots += shots->roots[kind];
    if (shot->builder)
        found->referrers = find_referrers(heap_shot_graph(shot));
    g_clear_pointer(&shot->graph, heap_graph_free);
}

static void take_gc(const struct event *event, gpointer data)
{
    struct details *details = data;
    if (!wants_time(details, event))
        return;
    details->other_collections[0] += event->as.gc.other_minors;
    details->other_collections[1] += event->as.gc.other_majors;
}

static void take_jit(const struct event *event, gpointer data)
{
    struct details *details = data;
    if (wants_time(details, event))
        amounts_add(&details->compiled, &(struct amounts){.of = {1, event->as.jit.size}});
}

static void take_code_buffer(const struct event *event, gpointer data)
{
    struct details *details = data;
    if (wants_time(details, event))
        amounts_add(&details->code_buffers,
                    &(struct amounts){.of = {1, event->as.code_buffer.size}});
}

static void take_handle_new(const struct event *event, gpointer data)
{
    struct details *details = data;
    note_handle(details, event, event->as.handle_new.type, 1);
}

static void take_handle_free(const struct event *event, gpointer data)
{
    struct details *details = data;
    note_handle(details, event, event->as.handle_free.type, -1);
}

static void take_clause(const struct event *event, gpointer data)
{
    struct details *details = data;
    if (wants_time_and_thread(details, event) && event->as.clause.type < CLAUSE_TYPE_LIMIT)
        details->clauses[event->as.clause.type]++;
}

static void take_heap_resize(const struct event *event, gpointer data)
{
    struct details *details = data;
    details->resizes++;
    details->largest_heap_bytes = MAX(details->largest_heap_bytes, event->as.heap_resize.bytes);
}

static void take_image_load(const struct event *event, gpointer data)
{
    struct details *details = data;
    const struct image *image = event->as.image_load.image;
    g_ptr_array_add(details->images, (gpointer)(image ? image->path : ""));
}

static void take_assembly_load(const struct event *event, gpointer data)
{
    struct details *details = data;
    g_ptr_array_add(details->assemblies, (gpointer)catalog_text(details->profile->catalog,
                                                                event->as.assembly_load.name));
}

static void take_context_load(const struct event *event, gpointer data)
{
    struct details *details = data;
    struct context context = {event->as.context_load.context, event->as.context_load.domain};
    g_array_append_val(details->contexts, context);
}

struct details *details_new(struct profile *profile)
{
    struct details *details = g_new(struct details, 1);
    *details = (struct details){.profile = profile,
                                .images = g_ptr_array_new(),
                                .assemblies = g_ptr_array_new(),
                                .contexts = g_array_new(FALSE, FALSE, sizeof(struct context)),
                                .shots = g_array_new(FALSE, TRUE, sizeof(struct shot_details)),
                                .locks = tally_new(),
                                .longest_waits = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                .waits = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_array_set_clear_func(details->shots, clear_shot);
    for (int type = 0; type < HANDLE_TYPE_COUNT; type++)
        details->handle_changes[type] = g_array_new(FALSE, FALSE, sizeof(struct handle_change));
    subscribe(profile->events, EVENT_lock_wait, take_lock_wait, details);
    subscribe(profile->events, EVENT_lock_end, take_lock_end, details);
    subscribe(profile->events, EVENT_shot_end, take_shot_end, details);
    subscribe(profile->events, EVENT_gc, take_gc, details);
    subscribe(profile->events, EVENT_jit, take_jit, details);
    subscribe(profile->events, EVENT_code_buffer, take_code_buffer, details);
    subscribe(profile->events, EVENT_handle_new, take_handle_new, details);
    subscribe(profile->events, EVENT_handle_free, take_handle_free, details);
    subscribe(profile->events, EVENT_clause, take_clause, details);
    subscribe(profile->events, EVENT_heap_resize, take_heap_resize, details);
    subscribe(profile->events, EVENT_image_load, take_image_load, details);
    subscribe(profile->events, EVENT_assembly_load, take_assembly_load, details);
    subscribe(profile->events, EVENT_context_load, take_context_load, details);
    return details;
}

DEFINE_ORDER(earlier_first, handle_change, time_ns, ASCENDING)

guint64 details_most_handles(struct details *details, enum handle_type type)
{
    GArray *changes = details->handle_changes[type];
    gint64 live = 0;
    gint64 most = 0;
    g_array_sort(changes, earlier_first);
    for (guint i = 0; i < changes->len; i++) {
        live = MAX(live + g_array_index(changes, struct handle_change, i).step, 0);
        most = MAX(most, live);
    }
    return (guint64)most;
}
