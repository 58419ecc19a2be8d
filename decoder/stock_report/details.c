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

struct details *details_new(struct profile *profile)
{
    struct details details = {.profile = profile,
                              .images = g_ptr_array_new(),
                              .assemblies = g_ptr_array_new(),
                              .contexts = g_array_new(FALSE, FALSE, sizeof(struct context)),
                              .shots = g_array_new(FALSE, TRUE, sizeof(struct shot_details)),
                              .locks = tally_new(),
                              .longest_waits = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .waits = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_array_set_clear_func(details.shots, clear_shot);
    for (int type = 0; type < HANDLE_TYPE_COUNT; type++)
        details.handle_changes[type] = g_array_new(FALSE, FALSE, sizeof(struct handle_change));
    return g_memdup2(&details, sizeof details);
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

static void begin_wait(struct details *details, const struct event *event)
{
    const __typeof__(event->as.lock_wait) *given = &event->as.lock_wait;
    g_autofree char *address = g_strdup_printf("0x%" PRIx64, given->object);
    const struct symbol *lock =
        given->object ? catalog_symbol(details->profile->catalog, address, "") : given->class;
    struct wait wait = {
        tally_find_or_add(details->locks, (struct cell){event->thread, given->stack, lock, {{0}}}),
        event->time_ns};
    wait.cell->amounts.of[MEASURE_COUNT]++;
    g_hash_table_insert(details->waits, event->thread, g_memdup2(&wait, sizeof wait));
    if (!g_hash_table_contains(details->longest_waits, lock))
        g_hash_table_insert(details->longest_waits, (gpointer)lock, g_new0(guint64, 1));
}

static void end_wait(struct details *details, const struct event *event)
{
    const struct wait *wait = g_hash_table_lookup(details->waits, event->thread);
    if (!wait)
        return;
    guint64 ns = filter_overlap(details->profile->filter, wait->since_ns, event->time_ns);
    guint64 *longest = g_hash_table_lookup(details->longest_waits, wait->cell->class);
    *longest = MAX(*longest, ns);
    wait->cell->amounts.of[MEASURE_NS] += ns;
    ++*(event->as.lock_end.acquired ? &details->locks_acquired : &details->locks_given_up);
    g_hash_table_remove(details->waits, event->thread);
}

static void note_handle(struct details *details, guint64 type, struct handle_change change)
{
    if (type < HANDLE_TYPE_COUNT)
        g_array_append_val(details->handle_changes[type], change);
}

static void end_shot(struct details *details)
{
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

static void take_filtered(struct details *details, const struct event *event)
{
    const __typeof__(event->as) *as = &event->as;
    const struct filter *filter = details->profile->filter;
    if (!filter_wants_time(filter, event->time_ns))
        return;
    if (event->code == EVENT_gc) {
        details->other_collections[0] += as->gc.other_minors;
        details->other_collections[1] += as->gc.other_majors;
        return;
    }
    if (event->code == EVENT_jit)
        amounts_add(&details->compiled, &(struct amounts){{1, as->jit.size}});
    else if (event->code == EVENT_code_buffer)
        amounts_add(&details->code_buffers, &(struct amounts){{1, as->code_buffer.size}});
    else if (event->code == EVENT_handle_new)
        note_handle(details, as->handle_new.type, (struct handle_change){event->time_ns, 1});
    else if (event->code == EVENT_handle_free)
        note_handle(details, as->handle_free.type, (struct handle_change){event->time_ns, -1});
    else if (filter->tid && filter->tid != event->thread->tid)
        return;
    else if (event->code == EVENT_lock_wait)
        begin_wait(details, event);
    else if (as->clause.type < CLAUSE_TYPE_LIMIT)
        details->clauses[as->clause.type]++;
}

void details_take(struct details *details, const struct event *event)
{
    const __typeof__(event->as) *as = &event->as;
    switch (event->code) {
    case EVENT_gc:
    case EVENT_jit:
    case EVENT_code_buffer:
    case EVENT_handle_new:
    case EVENT_handle_free:
    case EVENT_lock_wait:
    case EVENT_clause:
        take_filtered(details, event);
        break;
    case EVENT_lock_end:
        end_wait(details, event);
        break;
    case EVENT_heap_resize:
        details->resizes++;
        details->largest_heap_bytes = MAX(details->largest_heap_bytes, as->heap_resize.bytes);
        break;
    case EVENT_image_load:
        g_ptr_array_add(details->images,
                        (gpointer)(as->image_load.image ? as->image_load.image->path : ""));
        break;
    case EVENT_assembly_load:
        g_ptr_array_add(details->assemblies,
                        (gpointer)catalog_text(details->profile->catalog, as->assembly_load.name));
        break;
    case EVENT_context_load:
        g_array_append_vals(details->contexts,
                            &(struct context){as->context_load.context, as->context_load.domain},
                            1);
        break;
    case EVENT_shot_end:
        end_shot(details);
        break;
    default:
        break;
    }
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
