#include "decoder/outputs/text/summary.h"

#include "decoder/analyses/caveats.h"
#include "decoder/analyses/ranking.h"
#include "decoder/analyses/roles.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/processes.h"
#include "decoder/outputs/units.h"

#include <inttypes.h>
#include <string.h>

void print_labels(FILE *out, const struct recording *recording)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < recording->labels->len; i++) {
        const struct named_value *label = &g_array_index(recording->labels, struct named_value, i);
        g_string_append_printf(text, "%s%s=%s", i > 0 ? ", " : "", label->name, label->value);
    }
    if (text->len > 0)
        print_line(out, "  %-12s %s", "Labels", text->str);
}

/* A compiler's command line can fill a screen, so the first look cuts it after a whole word. */
static void print_command(FILE *out, const struct recording *recording, gboolean is_brief)
{
    const gsize brief_length = 160;
    const char *command = recording->command;
    const char *cut =
        is_brief && strlen(command) > brief_length ? strchr(command + brief_length, ' ') : NULL;
    if (cut)
        print_line(out, "%s: %.*s ... (--section=summary has the rest)", recording->path,
                   (int)(cut - command), command);
    else
        print_line(out, "%s: %s", recording->path, command);
}

static void print_recording(FILE *out, const struct recording *recording, gboolean is_brief)
{
    print_command(out, recording, is_brief);
    print_line(out, "  %-12s %s on %s, pid %" PRIu64 "%s%s, options: %s", "Process",
               recording->runtime, recording->arch, recording->pid,
               *recording->host ? " on host " : "", recording->host,
               recording->options[0] ? recording->options : "the defaults");
    print_labels(out, recording);
    print_line(out, "  %-12s %s on %s; the clock steps by %s", "Ran",
               as_time(recording->duration_ns).text,
               as_many(recording->threads->len, "thread", "threads").text,
               as_time(recording->resolution_ns).text);
    g_autofree char *ending = recording_abnormal_ending(recording);
    if (ending)
        print_line(out, "  %-12s by %s", "Ended", ending);
}

/* At first look, the table stands for the lines on each process. */
static void print_recordings(FILE *out, const struct profile *profile,
                             const struct report_view *view)
{
    const GPtrArray *recordings = profile->recordings;
    const struct recording *first = g_ptr_array_index(recordings, 0);
    if (recordings->len > 1 && view->is_brief) {
        print_command(out, first, TRUE);
        print_labels(out, first);
    } else {
        for (guint i = 0; i < recordings->len; i++)
            print_recording(out, g_ptr_array_index(recordings, i), view->is_brief);
    }
    if (recordings->len > 1) {
        print_processes(out, profile, view->rows);
        fputs("All together (--process picks one)\n", out);
    }
}

static gboolean program_has_lines(const struct catalog *catalog)
{
    for (guint i = 0; i < catalog->symbols->len; i++) {
        const struct symbol *symbol = g_ptr_array_index(catalog->symbols, i);
        if (symbol->role == ROLE_PROGRAM && symbol->start)
            return TRUE;
    }
    return FALSE;
}

static void print_program(FILE *out, const struct profile *profile)
{
    enum {
        NAMES_WIDTH = 50
    };
    g_autoptr(GPtrArray) parts = program_parts(profile->catalog);
    g_autoptr(GString) text = g_string_new(NULL);
    guint named = 0;
    for (; named < parts->len && text->len < NAMES_WIDTH; named++)
        g_string_append_printf(text, "%s%s", named ? ", " : "",
                               (const char *)g_ptr_array_index(parts, named));
    if (named < parts->len)
        g_string_append_printf(text, " and %u more", parts->len - named);
    if (named > 0)
        print_line(out, "  %-12s %s%s%s", "Your code", text->str,
                   profile->filter->program ? "" : " (--program changes that)",
                   program_has_lines(profile->catalog) ? "" : "; no symbols, so no lines");
}

static void print_cpu_total(FILE *out, const struct profile *profile)
{
    const struct tally *cpu = profile->tallies[TOPIC_CPU];
    struct amounts sampled = tally_total(cpu);
    guint64 ns = sampled.of[MEASURE_NS];
    guint64 unsampled_ns = tally_total(profile->omissions.unsampled).of[MEASURE_NS];
    if (ns || unsampled_ns)
        print_line(out, "  %-12s %s in %s (GC %s, JIT %s), and %s that no sample covers",
                   "Used CPU", as_time(ns).text,
                   as_many(sampled.of[MEASURE_COUNT], "sample", "samples").text,
                   as_share(total_beneath(cpu, "[GC]").of[MEASURE_NS], ns).text,
                   as_share(total_beneath(cpu, "[JIT]").of[MEASURE_NS], ns).text,
                   as_time(unsampled_ns).text);
}

static void print_totals(FILE *out, const struct profile *profile)
{
    struct amounts totals[TOPIC_COUNT] = {0};
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        if (profile->tallies[topic])
            totals[topic] = tally_total(profile->tallies[topic]);

    const guint64 *sum = totals[TOPIC_ALLOCATIONS].of;
    if (sum[MEASURE_COUNT])
        print_line(out, "  %-12s %s in %s%s", "Allocated", as_bytes(sum[MEASURE_BYTES]).text,
                   as_many(sum[MEASURE_COUNT], "object", "objects").text,
                   profile->allocations.sample_count ? " (estimated)" : "");
    sum = totals[TOPIC_CALLS].of;
    if (sum[MEASURE_COUNT])
        print_line(out, "  %-12s %s", "Made", as_many(sum[MEASURE_COUNT], "call", "calls").text);
    sum = totals[TOPIC_LOCKS].of;
    if (sum[MEASURE_COUNT])
        print_line(out, "  %-12s %s for %s", "Waited", as_time(sum[MEASURE_NS]).text,
                   as_many(sum[MEASURE_COUNT], "contended lock", "contended locks").text);
    sum = totals[TOPIC_WAITS].of;
    if (sum[MEASURE_COUNT])
        print_line(out, "  %-12s %s in %s", "Blocked", as_time(sum[MEASURE_NS]).text,
                   as_many(sum[MEASURE_COUNT], "wait", "waits").text);
    sum = totals[TOPIC_EXCEPTIONS].of;
    guint64 rethrows = totals[TOPIC_RETHROWS].of[MEASURE_COUNT];
    if (rethrows)
        print_line(out, "  %-12s %s, with %s", "Threw",
                   as_many(sum[MEASURE_COUNT], "exception", "exceptions").text,
                   as_many(rethrows, "rethrow", "rethrows").text);
    else if (sum[MEASURE_COUNT])
        print_line(out, "  %-12s %s", "Threw",
                   as_many(sum[MEASURE_COUNT], "exception", "exceptions").text);
    const struct collector *collector = &profile->collector;
    if (collector->collections->len || collector->paused_ns)
        print_line(out, "  %-12s %s for %s", "Paused", as_time(collector->paused_ns).text,
                   as_many(collector->collections->len, "collection", "collections").text);
    sum = totals[TOPIC_JIT].of;
    if (sum[MEASURE_COUNT] && sum[MEASURE_NS])
        print_line(out, "  %-12s %s in %s of %s time", "Compiled",
                   as_many(sum[MEASURE_COUNT], "method", "methods").text,
                   as_time(sum[MEASURE_NS]).text, profile->tiers.wall_timed ? "wall" : "CPU");
    else if (sum[MEASURE_COUNT])
        print_line(out, "  %-12s %s in a time that the log does not tell", "Compiled",
                   as_many(sum[MEASURE_COUNT], "method", "methods").text);
}

void print_summary(FILE *out, const struct profile *profile, const struct report_view *view)
{
    print_recordings(out, profile, view);
    if (filter_is_active(profile->filter))
        print_line(out, "  %-12s %s", "Filtered",
                   "the figures below cover only what the filter keeps");
    print_program(out, profile);
    print_cpu_total(out, profile);
    print_totals(out, profile);
}

void print_caveats(FILE *out, const struct profile *profile)
{
    print_sentences(out, "  INCOMPLETE   ", profile_problems(profile));
    print_sentences(out, "  Note         ", profile_notes(profile));
}
