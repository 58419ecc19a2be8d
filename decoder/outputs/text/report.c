#include "decoder/outputs/text/report.h"

#include "decoder/analyses/ranking.h"
#include "decoder/analyses/thread_times.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/gc.h"
#include "decoder/outputs/text/heap.h"
#include "decoder/outputs/text/summary.h"
#include "decoder/outputs/text/table.h"
#include "decoder/outputs/text/tree.h"
#include "decoder/outputs/text/unfinished.h"

#include <inttypes.h>

static const struct table_layout layouts[TOPIC_COUNT] = {
    [TOPIC_CPU] = {"CPU time (sampled)",
                   "the option sample",
                   "method",
                   FALSE,
                   TRUE,
                   {{"self", MEASURE_NS, FALSE}, {"total", MEASURE_NS, TRUE}}},
    [TOPIC_WALL] = {"Wall time (sampled)",
                    "the option sample-real",
                    "method",
                    FALSE,
                    TRUE,
                    {{"self", MEASURE_NS, FALSE}, {"total", MEASURE_NS, TRUE}}},
    [TOPIC_ALLOCATIONS] = {"Allocations",
                           "the option alloc",
                           "class",
                           TRUE,
                           TRUE,
                           {{"bytes", MEASURE_BYTES, FALSE}, {"objects", MEASURE_COUNT, FALSE}}},
    [TOPIC_PINNED] = {"Allocations on the pinned object heap",
                      "on .NET, the option gc",
                      "class",
                      TRUE,
                      TRUE,
                      {{"bytes", MEASURE_BYTES, FALSE}, {"objects", MEASURE_COUNT, FALSE}}},
    [TOPIC_CALLS] = {"Calls (wall time)",
                     "the option calls",
                     "method",
                     FALSE,
                     TRUE,
                     {{"self", MEASURE_NS, FALSE},
                      {"total", MEASURE_NS, TRUE},
                      {"calls", MEASURE_COUNT, FALSE}}},
    [TOPIC_SPANS] = {"Spans (wall time)",
                     "logprof_span_begin()",
                     "span",
                     FALSE,
                     FALSE,
                     {{"self", MEASURE_NS, FALSE},
                      {"total", MEASURE_NS, TRUE},
                      {"count", MEASURE_COUNT, FALSE}}},
    [TOPIC_LOCKS] = {"Contended locks",
                     "the option monitor",
                     "class",
                     TRUE,
                     TRUE,
                     {{"waited", MEASURE_NS, FALSE}, {"waits", MEASURE_COUNT, FALSE}}},
    [TOPIC_EXCEPTIONS] = {"Exceptions",
                          "the option exception",
                          "class",
                          TRUE,
                          TRUE,
                          {{"thrown", MEASURE_COUNT, FALSE}}},
    [TOPIC_FINALIZERS] = {"Finalizers",
                          "the option finalization",
                          "class",
                          TRUE,
                          FALSE,
                          {{"time", MEASURE_NS, FALSE}, {"objects", MEASURE_COUNT, FALSE}}},
    [TOPIC_JIT] = {"JIT compilation",
                   "the option jit",
                   "method",
                   FALSE,
                   FALSE,
                   {{"time", MEASURE_NS, FALSE}, {"code", MEASURE_BYTES, FALSE}}},
};

/* Else its functions would pass for the program's hot spots. */
static void print_recorder_share(FILE *out, const struct tally *cpu)
{
    guint64 whole = tally_total(cpu).of[MEASURE_NS];
    guint64 own = total_beneath_owner(cpu, OWNER_RECORDER).of[MEASURE_NS];
    if (own > 0 && own >= whole / 10)
        fprintf(out,
                "  logprof's own recording took %s of the CPU time. Record less for truer times.\n",
                as_share(own, whole).text);
}

static void print_shots(FILE *out, const struct profile *profile, const struct report_view *view)
{
    if (profile->shots->list->len > 0) {
        print_shot_list(out, profile->shots, view->rows);
        fputs("  `logprof heap LOG` shows what is in them, and why\n", out);
    } else if (view->names_empty_sections) {
        fputs("\nHeap shots: nothing to show; the option heapshot records this\n", out);
    }
}

static struct figure as_end(guint64 time_ns)
{
    return time_ns == G_MAXUINT64 ? (struct figure){"-"} : as_time(time_ns);
}

static void print_threads(FILE *out, const struct profile *profile, guint limit)
{
    g_autoptr(GPtrArray) threads = profile_threads(profile);
    fprintf(out, "\nThreads\n %11s %11s %11s %11s  %s\n", "id", "kernel id", "start", "end",
            "name");
    for (guint i = 0; i < MIN(threads->len, limit); i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);
        g_autofree char *label = thread_label(thread);
        print_line(out, " %11" PRIu64 " %11" PRIu64 " %11s %11s  %s", thread->id, thread->tid,
                   as_time(thread->start_ns).text, as_end(thread->end_ns).text, label);
    }
    print_remainder(out, limit, threads->len);
}

static void print_images(FILE *out, const GPtrArray *images, guint limit)
{
    fprintf(out, "\nImages\n %11s %11s  %-36s  %s\n", "loads", "unloads", "MVID", "path");
    for (guint i = 0; i < MIN(images->len, limit); i++) {
        const struct loaded_image *loaded = g_ptr_array_index(images, i);
        print_line(out, " %11s %11s  %-36s  %s", as_count(loaded->loads).text,
                   as_count(loaded->unloads).text, loaded->image->mvid, loaded->image->path);
    }
    print_remainder(out, limit, images->len);
}

static void print_domains(FILE *out, const GPtrArray *domains, guint limit)
{
    fprintf(out, "\nDomains\n %11s %11s  %s\n", "loaded", "unloaded", "name");
    for (guint i = 0; i < MIN(domains->len, limit); i++) {
        const struct domain *domain = g_ptr_array_index(domains, i);
        print_line(out, " %11s %11s  %s", as_time(domain->load_ns).text,
                   as_end(domain->unload_ns).text, domain->name);
    }
    print_remainder(out, limit, domains->len);
}

static void print_thread_times(FILE *out, const struct profile *profile, guint limit)
{
    g_autoptr(GArray) times = rank_threads_by_cpu(profile);
    guint64 whole = tally_total(profile->tallies[TOPIC_CPU]).of[MEASURE_NS];
    if (whole == 0 || times->len < 2)
        return;
    fprintf(out, "\nCPU time by thread\n %11s %6s %11s  %s\n", "sampled", "share", "unsampled",
            "thread");
    for (guint i = 0; i < MIN(times->len, limit); i++) {
        const struct thread_time *time = &g_array_index(times, struct thread_time, i);
        g_autofree char *label = thread_label(time->thread);
        print_line(out, " %11s %6s %11s  %s", as_time(time->cpu_ns).text,
                   as_share(time->cpu_ns, whole).text, as_time(time->unsampled_ns).text, label);
    }
    print_remainder(out, limit, times->len);
}

static void print_topic(FILE *out, const struct profile *profile, enum topic topic,
                        const struct report_view *view)
{
    struct table_layout layout = layouts[topic];
    if (topic == TOPIC_ALLOCATIONS && profile->allocations_sampled)
        layout.title = "Allocations (estimated from samples)";
    print_table(out, &layout, profile->tallies[topic], profile->catalog, view);
}

static void print_tiers(FILE *out, const struct profile *profile, const struct report_view *view)
{
    static const struct table_layout layout = {"JIT compilation by tier",
                                               "",
                                               "tier",
                                               TRUE,
                                               FALSE,
                                               {{"time", MEASURE_NS, FALSE},
                                                {"code", MEASURE_BYTES, FALSE},
                                                {"methods", MEASURE_COUNT, FALSE}}};
    struct report_view all = {.rows = G_MAXUINT, .frames = view->frames};
    print_table(out, &layout, profile->tallies[TOPIC_JIT], profile->catalog, &all);
}

void print_text_report(FILE *out, const struct profile *profile, const struct report_view *view)
{
    if (view->sections & SECTION_BIT(summary))
        print_summary(out, profile);
    print_caveats(out, profile);

    if (view->sections & SECTION_BIT(open))
        print_unfinished(out, profile, view);
    if (view->sections & SECTION_BIT(cpu)) {
        print_topic(out, profile, TOPIC_CPU, view);
        print_recorder_share(out, profile->tallies[TOPIC_CPU]);
        print_thread_times(out, profile, view->rows);
    }
    if (view->sections & SECTION_BIT(wall))
        print_topic(out, profile, TOPIC_WALL, view);
    if (view->sections & SECTION_BIT(tree))
        print_tree(out, profile, view, FALSE);
    if (view->sections & SECTION_BIT(inverted))
        print_tree(out, profile, view, TRUE);
    if (view->sections & SECTION_BIT(allocations))
        print_topic(out, profile, TOPIC_ALLOCATIONS, view);
    if (view->sections & SECTION_BIT(calls))
        print_topic(out, profile, TOPIC_CALLS, view);
    if (view->sections & SECTION_BIT(spans))
        print_topic(out, profile, TOPIC_SPANS, view);
    if (view->sections & SECTION_BIT(locks))
        print_topic(out, profile, TOPIC_LOCKS, view);
    if (view->sections & SECTION_BIT(exceptions))
        print_topic(out, profile, TOPIC_EXCEPTIONS, view);
    if (view->sections & SECTION_BIT(gc))
        print_collections(out, profile);
    if (view->sections & SECTION_BIT(pinned))
        print_topic(out, profile, TOPIC_PINNED, view);
    if (view->sections & SECTION_BIT(heapshots))
        print_shots(out, profile, view);
    if (view->sections & SECTION_BIT(handles))
        print_handles(out, profile, view);
    if (view->sections & SECTION_BIT(finalizers))
        print_topic(out, profile, TOPIC_FINALIZERS, view);
    if (view->sections & SECTION_BIT(counters))
        print_counters(out, profile, view);
    if (view->sections & SECTION_BIT(jit)) {
        print_topic(out, profile, TOPIC_JIT, view);
        print_tiers(out, profile, view);
    }
    if (view->sections & SECTION_BIT(threads))
        print_threads(out, profile, view->rows);
    if (view->sections & SECTION_BIT(images))
        print_images(out, profile->images, view->rows);
    if (view->sections & SECTION_BIT(domains))
        print_domains(out, profile->domains, view->rows);
}
