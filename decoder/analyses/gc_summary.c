#include "decoder/analyses/gc_summary.h"

#include "decoder/model/order.h"

const guint percentiles[PERCENTILE_COUNT] = {50, 90, 99};

DEFINE_POINTER_ORDER(longer_first, collection, pause_ns, DESCENDING)

/* BY_LENGTH has the longest pause first. A GENERATION of -1 stands for all. */
static struct pause_summary summarize_pauses(const GPtrArray *by_length, int generation)
{
    g_autofree guint64 *pauses = g_new(guint64, by_length->len);
    struct pause_summary summary = {0};
    for (guint i = by_length->len; i-- > 0;) {
        const struct collection *gc = g_ptr_array_index(by_length, i);
        if (generation < 0 || (int)MIN(gc->generation, GENERATION_LIMIT - 1) == generation) {
            pauses[summary.count++] = gc->pause_ns;
            summary.longest_ns = gc->pause_ns;
            summary.total_ns += gc->pause_ns;
        }
    }
    for (int i = 0; i < PERCENTILE_COUNT && summary.count > 0; i++)
        summary.percentile_ns[i] = pauses[(summary.count * percentiles[i] - 1) / 100];
    return summary;
}

static void add_rates(struct gc_summary *summary, const struct profile *profile)
{
    const struct filter *filter = profile->filter;
    guint64 stopped_ns = 0;
    for (guint i = 0; i < profile->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(profile->recordings, i);
        summary->elapsed_ns += filter_overlap(filter, 0, recording->duration_ns);
        stopped_ns += recording_time_stopped(
            recording, profile->allocations.sample_count ? "alloc-sample" : "alloc",
            filter->from_ns, filter->to_ns);
    }
    guint64 bytes = tally_total(profile->tallies[TOPIC_ALLOCATIONS]).of[MEASURE_BYTES];
    if (summary->elapsed_ns > stopped_ns)
        summary->allocated_per_second =
            (guint64)MIN(1e9 * (double)bytes / (double)(summary->elapsed_ns - stopped_ns), 1e18);
}

struct gc_summary gc_summarize(const struct profile *profile)
{
    struct gc_summary summary = {0};
    g_autoptr(GPtrArray) by_length = g_ptr_array_new();
    for (guint i = 0; i < profile->collector.collections->len; i++) {
        const struct collection *gc =
            &g_array_index(profile->collector.collections, struct collection, i);
        g_ptr_array_add(by_length, (gpointer)gc);
        summary.largest_heap_bytes = MAX(summary.largest_heap_bytes, gc->heap_bytes);
        summary.by_reason[gc->reason]++;
        summary.with_stack_count += gc->stack != NULL;
        summary.last = gc;
        for (int heap = 0; heap < HEAP_COUNT; heap++)
            if (gc->heaps[heap] != FIELD_ABSENT)
                summary.last_with_heaps = gc;
    }
    g_ptr_array_sort(by_length, longer_first);
    for (guint i = 0; i < MIN(by_length->len, LONGEST_COUNT); i++)
        summary.longest[i] = g_ptr_array_index(by_length, i);
    for (int generation = 0; generation < GENERATION_LIMIT; generation++)
        summary.by_generation[generation] = summarize_pauses(by_length, generation);
    summary.all = summarize_pauses(by_length, -1);
    add_rates(&summary, profile);
    return summary;
}
