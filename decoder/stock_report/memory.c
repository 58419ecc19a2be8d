/* The reports on collections, allocations and heap shots. */
#include "decoder/analyses/gc_summary.h"
#include "decoder/heap/referrers.h"
#include "decoder/stock_report/lines.h"

#include "decoder/model/order.h"

#define SIZE_COLUMNS "%10" PRIu64 " %10" PRIu64 " %8" PRIu64 " %s"

enum {
    CLASSES_IN_A_SHOT = 30
};

static guint64 count_resizes(const GArray *collections)
{
    guint64 count = 0;
    for (guint i = 0; i < collections->len; i++) {
        const struct collection *collection = &g_array_index(collections, struct collection, i);
        count += collection->heap_bytes != (i > 0 ? collection[-1].heap_bytes : 0);
    }
    return count;
}

void print_gc(const struct stock_view *view)
{
    static const char *const handle_names[HANDLE_TYPE_COUNT] = {"weak", "weaktrack", "normal",
                                                                "pinned"};
    const struct profile *profile = view->profile;
    struct details *details = view->details;
    struct gc_summary summary = gc_summarize(profile);
    print_heading(view, "GC summary");
    LINE(view, 1, "GC resizes: %" PRIu64,
         details->resizes ? details->resizes : count_resizes(profile->collector.collections));
    LINE(view, 1, "Max heap size: %" PRIu64,
         MAX(details->largest_heap_bytes, summary.largest_heap_bytes));
    LINE(view, 1, "Object moves: %" PRIu64, profile->shots->moves);
    for (int generation = 0; generation < GENERATION_LIMIT; generation++) {
        const struct pause_summary *pauses = &summary.by_generation[generation];
        guint64 count =
            pauses->count + (generation < 2 ? details->other_collections[generation] : 0);
        if (count > 0)
            LINE(view, 1,
                 "Gen%d collections: %" PRIu64 ", max time: %" PRIu64 "us, total time: %" PRIu64
                 "us, average: %" PRIu64 "us",
                 generation, count, pauses->longest_ns / 1000, pauses->total_ns / 1000,
                 pauses->total_ns / count / 1000);
    }
    for (enum handle_type type = 0; type < HANDLE_TYPE_COUNT; type++)
        if (profile->handles.created[type] > 0)
            LINE(view, 1,
                 "GC handles %s: created: %" PRIu64 ", destroyed: %" PRIu64 ", max: %" PRIu64,
                 handle_names[type], profile->handles.created[type], profile->handles.freed[type],
                 details_most_handles(details, type));
}

void print_allocations(const struct stock_view *view)
{
    const struct tally *tally = view->profile->tallies[TOPIC_ALLOCATIONS];
    g_autoptr(GPtrArray) rows = rank_classes(tally, view->profile->catalog, view->class_order);
    if (rows->len == 0)
        return;
    print_heading(view, "Allocation summary");
    LINE(view, 0, "%10s %10s %8s Type name", "Bytes", "Count", "Average");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        const guint64 *of = row->self.of;
        LINE(view, 0, SIZE_COLUMNS, of[MEASURE_BYTES], of[MEASURE_COUNT],
             of[MEASURE_BYTES] / MAX(of[MEASURE_COUNT], 1), row->symbol->name);
        print_traces(view, row, MEASURE_BYTES, "bytes", 0);
    }
    struct amounts total = tally_total(tally);
    LINE(view, 0, "Total memory allocated: %" PRIu64 " bytes in %" PRIu64 " objects",
         total.of[MEASURE_BYTES], total.of[MEASURE_COUNT]);
}

static void print_referrers(const struct stock_view *view, const GArray *referrers,
                            const struct symbol *class)
{
    guint count = 0;
    const struct referrer *referrer = referrers ? referrers_of(referrers, class, &count) : NULL;
    for (; count-- > 0; referrer++) {
        if (referrer->source)
            LINE(view, 2, "%" PRIu64 " references from: %s", referrer->count,
                 referrer->source->name);
        else
            LINE(view, 2, "%" PRIu64 " root references (%" PRIu64 " pinning)", referrer->count,
                 referrer->pinning);
    }
}

DEFINE_ORDER(more_objects_first, class_total, count, DESCENDING)

/* PREVIOUS has the totals of the shot before, by class. */
static void print_shot(const struct stock_view *view, const struct heap_shot *shot,
                       GHashTable *previous)
{
    const GArray *all_details = view->details->shots;
    struct shot_details details =
        shot->number <= all_details->len
            ? g_array_index(all_details, struct shot_details, shot->number - 1)
            : (struct shot_details){0};
    g_autoptr(GArray) classes = g_array_copy(shot->classes);
    if (view->class_order == MEASURE_COUNT)
        g_array_sort(classes, more_objects_first);
    fputc('\n', view->out);
    LINE(view, 1,
         "Heap shot %u at %.3f secs: size: %" PRIu64 ", object count: %" PRIu64
         ", class count: %u, roots: %" PRIu64,
         shot->number - 1, as_seconds(shot->time_ns), shot->bytes, shot->count, classes->len,
         details.roots);
    LINE(view, 1, "%10s %10s %8s Class name", "Bytes", "Count", "Average");
    for (guint i = 0; i < classes->len && (view->verbose || i < CLASSES_IN_A_SHOT); i++) {
        const struct class_total *now = &g_array_index(classes, struct class_total, i);
        const struct class_total *before = g_hash_table_lookup(previous, now->class);
        g_autofree char *change =
            before ? g_strdup_printf(" (bytes: %+" PRId64 ", count: %+" PRId64 ")",
                                     (gint64)(now->bytes - before->bytes),
                                     (gint64)(now->count - before->count))
                   : NULL;
        LINE(view, 1, SIZE_COLUMNS "%s", now->bytes, now->count, now->bytes / now->count,
             now->class->name, change ? change : "");
        print_referrers(view, details.referrers, now->class);
    }
}

void print_shots(const struct stock_view *view)
{
    const GPtrArray *shots = view->profile->shots->list;
    g_autoptr(GHashTable) previous = g_hash_table_new(NULL, NULL);
    if (shots->len > 0)
        print_heading(view, "Heap shot summary");
    for (guint i = 0; i < shots->len; i++) {
        const struct heap_shot *shot = g_ptr_array_index(shots, i);
        print_shot(view, shot, previous);
        g_hash_table_remove_all(previous);
        for (guint j = 0; j < shot->classes->len; j++) {
            struct class_total *total = &g_array_index(shot->classes, struct class_total, j);
            g_hash_table_insert(previous, (gpointer)total->class, total);
        }
    }
}
