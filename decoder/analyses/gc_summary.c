#include "decoder/analyses/gc_summary.h"

static void add_pause(struct pause_summary *summary, guint64 pause_ns)
{
    summary->count++;
    summary->total_ns += pause_ns;
    summary->longest_ns = MAX(summary->longest_ns, pause_ns);
}

struct gc_summary gc_summarize(const struct profile *profile)
{
    struct gc_summary summary = {0};
    for (guint i = 0; i < profile->collections->len; i++) {
        const struct collection *gc = &g_array_index(profile->collections, struct collection, i);
        add_pause(&summary.by_generation[MIN(gc->generation, GENERATION_LIMIT - 1)], gc->pause_ns);
        add_pause(&summary.all, gc->pause_ns);
        summary.largest_heap_bytes = MAX(summary.largest_heap_bytes, gc->heap_bytes);
        summary.last = gc;
    }
    return summary;
}
