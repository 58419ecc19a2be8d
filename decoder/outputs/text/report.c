#include "decoder/outputs/text/report.h"

#include "decoder/analyses/culprit_rows.h"
#include "decoder/analyses/grouping.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/cpu_pressure.h"
#include "decoder/outputs/text/culprits.h"
#include "decoder/outputs/text/exception_messages.h"
#include "decoder/outputs/text/findings.h"
#include "decoder/outputs/text/gc.h"
#include "decoder/outputs/text/heap.h"
#include "decoder/outputs/text/listing.h"
#include "decoder/outputs/text/locks.h"
#include "decoder/outputs/text/pool_load.h"
#include "decoder/outputs/text/requests.h"
#include "decoder/outputs/text/summary.h"
#include "decoder/outputs/text/table.h"
#include "decoder/outputs/text/threads.h"
#include "decoder/outputs/text/tree.h"
#include "decoder/outputs/text/unfinished.h"

enum {
    BRIEF_ROWS = 3,
    BRIEF_WAIT_NS = 10000000,
    RUNTIME_PINNED_BYTES = 100000 /* up to here, the framework pins as much by itself */
};

/* Without this remark, the recorder's work would pass for the program's. */
static void print_recorder_share(FILE *out, const struct profile *profile)
{
    guint64 whole = tally_total(profile->tallies[TOPIC_CPU]).of[MEASURE_NS];
    guint64 own = profile->recorder_ns;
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
    } else {
        print_empty_topic(out, profile, &topics[TOPIC_HEAPSHOTS], view);
    }
}

static void print_cpu_details(FILE *out, const struct profile *profile,
                              const struct report_view *view)
{
    print_recorder_share(out, profile);
    print_thread_times(out, profile, view->is_brief ? BRIEF_ROWS : view->rows);
}

static void print_tiers(FILE *out, const struct profile *profile, const struct report_view *view)
{
    static const struct topic layout = {.title = "JIT compilation by tier",
                                        .subject = "tier",
                                        .flags = TOPIC_BY_CLASS,
                                        .metrics = {{METRIC(NS, "time", NULL)},
                                                    {METRIC(BYTES, "code", NULL)},
                                                    {METRIC(COUNT, "methods", NULL)}}};
    struct report_view all = {.rows = G_MAXUINT, .frames = view->frames};
    if (!view->is_brief)
        print_table(out, &layout, profile->tiers.tally, profile->catalog, &all);
}

typedef void topic_printer(FILE *out, const struct profile *profile,
                           const struct report_view *view);

/* For the topics that have more to say than a table does. */
static topic_printer *const special_printers[TOPIC_COUNT] = {
    [TOPIC_OPEN] = print_unfinished,   [TOPIC_CPU] = print_cpu_details,
    [TOPIC_TREE] = print_call_tree,    [TOPIC_INVERTED] = print_inverted_tree,
    [TOPIC_GC] = print_collections,    [TOPIC_HEAPSHOTS] = print_shots,
    [TOPIC_HANDLES] = print_handles,   [TOPIC_COUNTERS] = print_counters,
    [TOPIC_JIT] = print_tiers,         [TOPIC_EXCEPTIONS] = print_exception_messages,
    [TOPIC_LOCKS] = print_each_lock,   [TOPIC_WAITS] = print_count_of_open_waits,
    [TOPIC_REQUESTS] = print_requests, [TOPIC_POOL] = print_pool_load,
};

static gboolean is_unremarkable(const struct profile *profile, const struct topic *topic)
{
    struct amounts total = tally_total(profile->tallies[topic->id]);
    if (topic->id == TOPIC_WAITS)
        return total.of[MEASURE_NS] < BRIEF_WAIT_NS;
    if (topic->id == TOPIC_RETHROWS)
        return !profile_reuses_exceptions(profile);
    return topic->id == TOPIC_PINNED && total.of[MEASURE_BYTES] < RUNTIME_PINNED_BYTES;
}

/* Prints the table that comes before the plain ranking, if there is one. */
static gboolean print_by_code(FILE *out, const struct profile *profile, const struct topic *layout,
                              const struct report_view *view)
{
    const struct tally *tally = profile->tallies[layout->id];
    enum grouping grouping = profile->filter->grouping;
    if (grouping && topic_has_stacks_of_classes(layout)) {
        struct topic by_frame = layout_by_frame(layout, grouping);
        return print_table(out, &by_frame, tally, profile->catalog, view);
    }
    return view->by_program && topic_has_culprits(layout) &&
           print_culprits(out, layout, tally, profile->catalog, view);
}

/* A topic of classes is ranked both ways. At first look, only the allocated classes get a table of
 * their own, as a row of the other names the main class of its method. */
static void print_ranking(FILE *out, const struct profile *profile, const struct topic *topic,
                          const struct report_view *view)
{
    const struct tally *tally = profile->tallies[topic->id];
    const char *remark = profile_is_estimated(profile, topic) ? " (estimated from samples)" : "";
    g_autofree char *title = g_strconcat(topic->title, remark, NULL);
    g_autofree char *second_title =
        g_strconcat(topic->title, ", by ", topic->subject, remark, NULL);
    struct topic layout = *topic;
    layout.title = title;
    struct report_view shown = *view;
    if (view->is_brief && is_unremarkable(profile, topic))
        return;
    if (view->is_brief && !topic_has(topic, TOPIC_SAMPLES_TIME | TOPIC_LEADS_BY_METHOD_TOO))
        shown.rows = BRIEF_ROWS;

    layout.subject = topic_has(topic, TOPIC_BY_CLASS)
                         ? topic->subject
                         : frame_noun(topic, profile->filter->grouping);
    if (print_by_code(out, profile, &layout, &shown)) {
        if (!topic_has(topic, view->is_brief ? TOPIC_LEADS_BY_METHOD_TOO : TOPIC_BY_CLASS))
            return;
        layout.title = second_title;
        shown.rows = view->is_brief ? BRIEF_ROWS : view->rows;
    }
    if (!print_table(out, &layout, tally, profile->catalog, &shown))
        print_empty_topic(out, profile, &layout, view);
}

static void print_topic(FILE *out, const struct profile *profile, const struct topic *topic,
                        const struct report_view *view)
{
    if (profile->tallies[topic->id])
        print_ranking(out, profile, topic, view);
    struct listing listing;
    if (listing_build(&listing, profile, topic->id)) {
        print_listing(out, topic->title, &listing, view->rows);
        listing_clear(&listing);
    }
    if (special_printers[topic->id])
        special_printers[topic->id](out, profile, view);
}

void print_text_report(FILE *out, const struct profile *profile, const struct report_view *view)
{
    if (view->topics & TOPIC_BIT(TOPIC_FINDINGS))
        print_findings(out, profile, view);
    if (view->topics & TOPIC_BIT(TOPIC_SUMMARY))
        print_summary(out, profile, view);
    if (view->topics & TOPIC_BIT(TOPIC_SUMMARY) && !view->is_brief)
        print_cpu_pressure(out, profile);
    print_caveats(out, profile);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        if (view->topics & TOPIC_BIT(topic->id))
            print_topic(out, profile, topic, view);
}
