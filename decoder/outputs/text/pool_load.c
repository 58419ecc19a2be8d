#include "decoder/outputs/text/pool_load.h"

#include "decoder/outputs/text/table.h"

#include <inttypes.h>

static void print_levels(FILE *out, const struct process_pool *pool)
{
    static const char *const labels[GAUGE_COUNT] = {[GAUGE_THREADS] = "threads",
                                                    [GAUGE_BUSY] = "threads with work",
                                                    [GAUGE_BLOCKED] = "of those, blocked",
                                                    [GAUGE_QUEUED] = "queued work items"};
    fprintf(out, " %11s %11s\n", "mean", "most");
    for (enum pool_gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        char mean[G_ASCII_DTOSTR_BUF_SIZE];
        if (pool->tells[gauge])
            fprintf(out, " %11s %11s  %s\n",
                    g_ascii_formatd(mean, sizeof mean, "%.1f", pool_mean(pool, gauge)),
                    as_count(pool->peak.of[gauge]).text, labels[gauge]);
    }
}

static void print_starvations(FILE *out, const struct process_pool *pool, guint limit)
{
    fprintf(out, " %11s %11s %11s %11s\n", "starved for", "from", "blocked", "queued");
    guint shown = MIN(pool->starvations->len, limit);
    for (guint i = 0; i < shown; i++) {
        const struct starvation *stretch = &g_array_index(pool->starvations, struct starvation, i);
        fprintf(out, " %11s %11s %11s %11s\n", as_time(stretch->end_ns - stretch->start_ns).text,
                as_time(stretch->start_ns).text, as_count(stretch->peak.of[GAUGE_BLOCKED]).text,
                as_count(stretch->peak.of[GAUGE_QUEUED]).text);
    }
    if (pool->starvation_count > shown)
        fprintf(out, "  and %s\n",
                as_many(pool->starvation_count - shown, "shorter one", "shorter ones").text);
}

static void print_verdict(FILE *out, const struct process_pool *pool)
{
    if (pool->starved_ns > 0)
        fprintf(out,
                "  It starved for %s (%s of the time): work was queued while most threads were "
                "blocked.\n",
                as_time(pool->starved_ns).text, as_share(pool->starved_ns, pool->covered_ns).text);
    else if (!pool->tells[GAUGE_QUEUED])
        fputs("  This runtime does not tell the queue's length, so starvation cannot be seen.\n",
              out);
    else if (pool->peak.of[GAUGE_QUEUED] == 0)
        fputs("  No reading found work queued, so it did not starve.\n", out);
    else if (!pool->tells[GAUGE_BLOCKED] || !recording_setting(pool->recording, "waits"))
        fputs("  To see whether work was queued behind blocked threads, record with waits too.\n",
              out);
    else
        fputs("  It did not starve: work was not left queued behind blocked threads.\n", out);
}

void print_pool_load(FILE *out, const struct profile *profile, const struct report_view *view)
{
    const GArray *pools = profile->pool_load.processes;
    if (pools->len == 0)
        print_empty_topic(out, profile, &topics[TOPIC_POOL], view);
    for (guint i = 0; i < pools->len; i++) {
        const struct process_pool *pool = &g_array_index(pools, struct process_pool, i);
        if (view->is_brief && pool->starved_ns == 0)
            continue;
        fprintf(out, "\n%s", topics[TOPIC_POOL].title);
        if (profile->recordings->len > 1)
            fprintf(out, " of pid %" PRIu64, pool->recording->pid);
        fputs(" (read ten times a second)\n", out);
        if (!view->is_brief)
            print_levels(out, pool);
        print_verdict(out, pool);
        if (!view->is_brief && pool->starved_ns > 0)
            print_starvations(out, pool, view->rows);
    }
}
