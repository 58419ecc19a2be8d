#include "decoder/outputs/text/gc.h"

#include "decoder/analyses/gc_summary.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/path_text.h"
#include "decoder/outputs/text/culprits.h"
#include "decoder/outputs/text/table.h"

#include <inttypes.h>

enum {
    TREND_POINTS = 12
};

char *spell_heaps(const guint64 heaps[HEAP_COUNT], guint64 omitted)
{
    GString *text = g_string_new(NULL);
    for (int heap = 0; heap < HEAP_COUNT; heap++)
        if (heaps[heap] != omitted)
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", heap_names[heap],
                                   as_bytes(heaps[heap]).text);
    return g_string_free(text, FALSE);
}

static void print_pauses(FILE *out, const struct gc_summary *gc, const struct collector *collector)
{
    fprintf(out, " %11s %11s %9s %9s %9s %9s %9s  %s\n", "paused", "count", "mean", "median", "90%",
            "99%", "longest", "generation");
    for (int generation = 0; generation < GENERATION_LIMIT; generation++) {
        const struct pause_summary *pauses = &gc->by_generation[generation];
        if (!pauses->count)
            continue;
        fprintf(out, " %11s %11s %9s", as_time(pauses->total_ns).text, as_count(pauses->count).text,
                as_time(pauses->total_ns / pauses->count).text);
        for (int i = 0; i < PERCENTILE_COUNT; i++)
            fprintf(out, " %9s", as_time(pauses->percentile_ns[i]).text);
        fprintf(out, " %9s  %d\n", as_time(pauses->longest_ns).text, generation);
    }
    guint others = collector->other_pauses->len;
    if (others > 0)
        fprintf(out, " %11s %11s %9s %39s  none ended: a step of a background GC\n",
                as_time(collector->other_pauses_ns).text, as_count(others).text,
                as_time(collector->other_pauses_ns / others).text, "");
}

static void print_rates(FILE *out, const struct gc_summary *gc, const struct profile *profile)
{
    gboolean estimated = profile->allocations.sample_count > 0;
    fprintf(out, "  Pauses took %s of the time",
            as_share(profile->collector.paused_ns, gc->elapsed_ns).text);
    if (gc->allocated_per_second)
        fprintf(out, ", and the program allocated %s%s a second", estimated ? "an estimated " : "",
                as_bytes(gc->allocated_per_second).text);
    for (int i = 0; i < LONGEST_COUNT && gc->longest[i]; i++)
        fprintf(out, "%s%s at %s (generation %" PRIu64 "%s)",
                i ? ", " : "\n  The longest: ", as_time(gc->longest[i]->pause_ns).text,
                as_time(gc->longest[i]->time_ns).text, gc->longest[i]->generation,
                gc->longest[i]->has_shot ? ", heap shot" : "");
    fputc('\n', out);
}

/* At first look, it goes without saying that allocation causes collections, or Mono's shutdown. */
static void print_reasons(FILE *out, const struct gc_summary *gc, gboolean is_brief)
{
    const guint64 *counts = gc->by_reason;
    guint64 plain = is_brief ? counts[GC_REASON_ALLOCATION] + counts[GC_REASON_OTHER] : 0;
    if (counts[GC_REASON_UNKNOWN] + plain == gc->all.count)
        return;
    const char *separator = "  Reasons: ";
    for (int i = 1; i <= GC_REASON_COUNT; i++) {
        int reason = i % GC_REASON_COUNT; /* the unknown ones come last */
        if (!counts[reason])
            continue;
        fprintf(out, "%s%s %s", separator, gc_reason_names[reason], as_count(counts[reason]).text);
        separator = ", ";
    }
    fputc('\n', out);
}

static void print_upkeep(FILE *out, const guint64 *upkeep)
{
    if (upkeep[MEASURE_COUNT])
        fprintf(out, "  Not counted: %s in %s to unload code or to change the number of heaps\n",
                as_time(upkeep[MEASURE_NS]).text,
                as_many(upkeep[MEASURE_COUNT], "pause", "pauses").text);
}

static void print_heap_sizes(FILE *out, const struct gc_summary *gc, gboolean is_brief)
{
    if (gc->last && gc->largest_heap_bytes)
        fprintf(out, "  The heap was at most %s, and %s after the last collection\n",
                as_bytes(gc->largest_heap_bytes).text, as_bytes(gc->last->heap_bytes).text);
    if (gc->last_with_heaps) {
        g_autofree char *heaps = spell_heaps(gc->last_with_heaps->heaps, FIELD_ABSENT);
        fprintf(out, "  By heap, at %s: %s\n", as_time(gc->last_with_heaps->time_ns).text, heaps);
        g_autofree char *promoted = spell_heaps(gc->last_with_heaps->promoted, FIELD_ABSENT);
        if (*promoted && !is_brief)
            fprintf(out, "  Promoted in that collection: %s\n", promoted);
    }
}

static void print_segments(FILE *out, const GArray *segments)
{
    for (int heap = 0; heap < HEAP_COUNT; heap++) {
        struct segment sum = {0};
        guint count = 0;
        for (guint i = 0; i < segments->len; i++) {
            const struct segment *segment = &g_array_index(segments, struct segment, i);
            if ((int)segment->heap != heap)
                continue;
            count++;
            sum.used += segment->used;
            sum.reserved += segment->reserved;
        }
        if (count > 0)
            fprintf(out, "  The %s has %s, with %s used of %s reserved\n", heap_names[heap],
                    as_many(count, "segment", "segments").text, as_bytes(sum.used).text,
                    as_bytes(sum.reserved).text);
    }
}

static void print_moves_and_roots(FILE *out, const struct shots *shots)
{
    if (shots->moves)
        fprintf(out, "  Collections moved %s\n", as_many(shots->moves, "object", "objects").text);
    if (!shots->collections_with_roots)
        return;
    fputs("  Roots, when last recorded:", out);
    for (int kind = 0; kind < ROOT_KIND_COUNT; kind++)
        fprintf(out, " %s %s%s", root_kind_names[kind], as_count(shots->roots[kind]).text,
                kind + 1 < ROOT_KIND_COUNT ? "," : "\n");
}

static void print_triggers(FILE *out, const struct profile *profile, const struct report_view *view)
{
    static const struct topic layout = {
        .title = "What triggered the collections",
        .subject = "reason",
        .flags = TOPIC_BY_CLASS | TOPIC_SHOWS_STACKS,
        .metrics = {{METRIC(NS, "paused", NULL)}, {METRIC(COUNT, "collections", NULL)}}};
    const struct tally *triggers = profile->collector.triggers;
    if (!view->by_program || !print_culprits(out, &layout, triggers, profile->catalog, view))
        print_table(out, &layout, triggers, profile->catalog, view);
}

void print_collections(FILE *out, const struct profile *profile, const struct report_view *view)
{
    struct gc_summary gc = gc_summarize(profile);
    if (!gc.last && profile->collector.other_pauses->len == 0 &&
        !profile->collector.upkeep.of[MEASURE_COUNT])
        return;
    fputs("\nGarbage collection\n", out);
    print_pauses(out, &gc, &profile->collector);
    print_rates(out, &gc, profile);
    print_reasons(out, &gc, view->is_brief);
    print_upkeep(out, profile->collector.upkeep.of);
    print_heap_sizes(out, &gc, view->is_brief);
    if (!view->is_brief)
        print_segments(out, profile->collector.segments);
    print_moves_and_roots(out, profile->shots);
    if (!view->is_brief && gc.with_stack_count > 0)
        print_triggers(out, profile, view);
}

void print_handles(FILE *out, const struct profile *profile, const struct report_view *view)
{
    const struct handles *handles = &profile->handles;
    gboolean any = FALSE;
    for (int type = HANDLE_TYPE_COUNT; type-- > 0;) {
        if (!handles->created[type] && !handles->freed[type])
            continue;
        any = TRUE;
        g_autofree char *title = g_strdup_printf(
            "GC handles, %s: %s created, %s freed", handle_type_names[type],
            as_count(handles->created[type]).text, as_count(handles->freed[type]).text);
        struct topic layout = {.title = title,
                               .subject = "class of the target",
                               .flags = TOPIC_BY_CLASS | TOPIC_SHOWS_STACKS,
                               .metrics = {{METRIC(COUNT, "never freed", NULL)}}};
        if (!print_table(out, &layout, handles->unfreed[type], profile->catalog, view))
            fprintf(out, "\n%s\n", title);
    }
    if (!any)
        print_empty_topic(out, profile, &topics[TOPIC_HANDLES], view);
}

static struct figure as_counter_value(const struct counter *counter, double value)
{
    struct figure figure;
    if (value >= 0 && value < 1e18 && value == (double)(guint64)value)
        return (counter->unit == UNIT_BYTES ? as_bytes
                : counter->unit == UNIT_NS  ? as_time
                                            : as_count)((guint64)value);
    g_snprintf(figure.text, sizeof figure.text, "%.3g", value);
    return figure;
}

/* From 0 for LOW to 9 for HIGH. The values are halved so that their differences cannot overflow. */
static char trend_digit(double value, double low, double high)
{
    double fraction = (value / 2 - low / 2) / MAX(high / 2 - low / 2, G_MINDOUBLE);
    return (char)('0' + (int)(9 * fraction + 0.5));
}

/* The trend has a digit for each of several even steps through the run. */
static void print_counter(FILE *out, const struct counter *counter, const struct filter *filter)
{
    const struct counter_reading *readings =
        &g_array_index(counter->readings, struct counter_reading, 0);
    guint count = counter->readings->len;
    double low = readings->value;
    double high = low;
    for (guint i = 0; i < count; i++) {
        low = MIN(low, readings[i].value);
        high = MAX(high, readings[i].value);
    }
    char trend[TREND_POINTS + 1] = "";
    guint64 span = filter_overlap(filter, 0, counter->recording->duration_ns);
    for (guint point = 0, i = 0; point < TREND_POINTS && high > low; point++) {
        while (i + 1 < count &&
               (point + 1 == TREND_POINTS ||
                readings[i + 1].time_ns <= filter->from_ns + span / TREND_POINTS * (point + 1)))
            i++;
        trend[point] = trend_digit(readings[i].value, low, high);
    }
    print_line(out, " %11s %11s %11s  %-*s  %s: %s",
               as_counter_value(counter, readings->value).text,
               as_counter_value(counter, high).text,
               as_counter_value(counter, readings[count - 1].value).text, TREND_POINTS,
               *trend ? trend : "constant", counter->section, counter->name);
}

void print_counters(FILE *out, const struct profile *profile, const struct report_view *view)
{
    const GPtrArray *counters = profile->counters.list;
    if (counters->len == 0) {
        print_empty_topic(out, profile, &topics[TOPIC_COUNTERS], view);
        return;
    }
    fprintf(out, "\nCounters\n %11s %11s %11s  %-*s  %s\n", "first", "highest", "last",
            TREND_POINTS, "trend, 0-9", "counter");
    for (guint i = 0; i < MIN(counters->len, view->rows); i++)
        print_counter(out, g_ptr_array_index(counters, i), profile->filter);
    print_remainder(out, view->rows, counters->len);
}
