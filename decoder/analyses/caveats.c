#include "decoder/analyses/caveats.h"

#include "decoder/analyses/thread_times.h"

#include <inttypes.h>

#define ADD(sentences, ...) g_ptr_array_add(sentences, g_strdup_printf(__VA_ARGS__))

GPtrArray *profile_problems(const struct profile *profile)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < profile->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(profile->recordings, i);
        for (guint j = 0; j < recording->problems->len; j++)
            ADD(sentences, "%s: %s", recording->path,
                (const char *)g_ptr_array_index(recording->problems, j));
    }
    for (guint i = 0; i < profile->shots->list->len; i++) {
        const struct heap_shot *shot = g_ptr_array_index(profile->shots->list, i);
        if (!shot->whole)
            ADD(sentences,
                "%s: heap shot %u is incomplete: it has only %" PRIu64
                " of the objects, so sizes are too small and paths are missing",
                shot->recording->path, shot->number, shot->count);
    }
    return sentences;
}

static guint64 count_cut_stacks(const struct profile *profile)
{
    guint64 count = 0;
    for (guint i = 0; i < profile->all_tallies->len; i++) {
        const GPtrArray *cells =
            ((const struct tally *)g_ptr_array_index(profile->all_tallies, i))->cells;
        for (guint j = 0; j < cells->len; j++) {
            const struct cell *cell = g_ptr_array_index(cells, j);
            count += cell->stack->cut ? cell->amounts.of[MEASURE_COUNT] : 0;
        }
    }
    return count;
}

static void note_untimed_threads(GPtrArray *sentences, const GPtrArray *threads)
{
    enum {
        NAMED_LIMIT = 5
    };
    if (threads->len == 0)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(threads->len, NAMED_LIMIT); i++) {
        g_autofree char *label = thread_label(g_ptr_array_index(threads, i));
        g_string_append_printf(names, "%s%s", i ? ", " : "", label);
    }
    ADD(sentences, "timers ran out (see `ulimit -i`), so %u threads went unsampled: %s%s",
        threads->len, names->str,
        threads->len > NAMED_LIMIT ? ", and others that --json lists" : "");
}

/* A sample of a short thread also stands for the threads of its kind that had none. */
static void note_short_threads(GPtrArray *sentences, const struct profile *profile)
{
    const guint64 slack_ns = 5000000; /* a thread runs a little before and after it is reported */
    g_autofree struct thread_time *times = thread_times(profile);
    guint count = 0;
    for (guint i = 0; i < profile->catalog->thread_count; i++) {
        const struct thread *thread = times[i].thread;
        count += thread && thread->end_ns != G_MAXUINT64 &&
                 times[i].cpu_ns > thread->end_ns - thread->start_ns + slack_ns;
    }
    if (count > 0)
        ADD(sentences,
            "a short thread's samples also stand for others that had none, so it can show more CPU "
            "time than it lived (%u here); sums over many threads hold",
            count);
}

/* Events that were stopped equally long share a sentence. */
static void note_stops(GPtrArray *sentences, const struct recording *recording)
{
    enum {
        NAME_LIMIT = 64
    };
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < recording->stops->len; i++) {
        g_auto(GStrv) events =
            g_strsplit(g_array_index(recording->stops, struct stop, i).events, ",", NAME_LIMIT);
        for (char **event = events; *event && names->len < NAME_LIMIT; event++)
            if (!g_ptr_array_find_with_equal_func(names, *event, g_str_equal, NULL))
                g_ptr_array_add(names, g_strdup(*event));
    }
    guint64 times[NAME_LIMIT];
    for (guint i = 0; i < names->len; i++)
        times[i] = recording_time_stopped(recording, g_ptr_array_index(names, i), 0, G_MAXUINT64);
    for (guint i = 0; i < names->len; i++) {
        guint64 ns = times[i];
        g_autoptr(GString) alike = g_string_new(NULL);
        for (guint j = i; ns > 0 && j < names->len; j++) {
            if (times[j] == ns) {
                g_string_append_printf(alike, "%s%s", j > i ? ", " : "",
                                       (const char *)g_ptr_array_index(names, j));
                times[j] = 0;
            }
        }
        if (ns > 0)
            ADD(sentences, "recording was stopped for %.3f s of %.3f s: %s", (double)ns / 1e9,
                (double)recording->duration_ns / 1e9, alike->str);
    }
}

/* A filter, or a stop of the recording, may be why there is no call. */
static gboolean callspec_selected_nothing(const struct profile *profile)
{
    if (profile->has_only_heap_shots || !tally_is_empty(profile->tallies[TOPIC_CALLS]) ||
        filter_is_active(profile->filter))
        return FALSE;
    gboolean has_callspec = FALSE;
    for (guint i = 0; i < profile->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(profile->recordings, i);
        if (recording_time_stopped(recording, "calls", 0, G_MAXUINT64) > 0)
            return FALSE;
        has_callspec |= recording_setting(recording, "callspec") != NULL;
    }
    return has_callspec;
}

/* Native frames without names are folded away, unless they are asked for. Only the program's own
 * libraries are missed then. Those come first, and each path once. The caller frees the array. */
static GPtrArray *missed_libraries(const struct profile *profile)
{
    const GArray *all = profile->catalog->unusable_libraries;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *missed = g_ptr_array_new();
    gint own_count = 0;
    for (guint i = 0; i < all->len && !profile->filter->managed_only; i++) {
        struct unusable_library *library = &g_array_index(all, struct unusable_library, i);
        if ((library->is_own || profile->filter->keeps_glue) &&
            g_hash_table_add(seen, (gpointer)library->path))
            g_ptr_array_insert(missed, library->is_own ? own_count++ : -1, library);
    }
    return missed;
}

static void note_unusable_libraries(GPtrArray *sentences, const struct profile *profile)
{
    enum {
        NAMED_LIMIT = 3
    };
    g_autoptr(GPtrArray) missed = missed_libraries(profile);
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean files_would_help = FALSE;
    for (guint i = 0; i < missed->len; i++) {
        const struct unusable_library *library = g_ptr_array_index(missed, i);
        files_would_help |= *library->build_id != '\0';
        if (i >= NAMED_LIMIT)
            continue;
        g_string_append_printf(text, "%s%s ", i > 0 ? "; " : "", library->path);
        if (*library->build_id)
            g_string_append_printf(text, "is missing or is not the build %s", library->build_id);
        else
            g_string_append(text, "has no build id to check it by");
    }
    if (missed->len > NAMED_LIMIT)
        g_string_append_printf(text, "; likewise %u more", missed->len - NAMED_LIMIT);
    if (missed->len > 0)
        ADD(sentences, "%s, so native frames there have no names%s", text->str,
            files_would_help ? "; give the profiled machine's files with --sysroot" : "");
}

static void note_empty_program(GPtrArray *sentences, const struct profile *profile)
{
    const GPtrArray *symbols = profile->catalog->symbols;
    gboolean is_empty = profile->filter->program != NULL;
    for (guint i = 0; is_empty && i < symbols->len; i++)
        is_empty = ((const struct symbol *)g_ptr_array_index(symbols, i))->role != ROLE_PROGRAM;
    if (is_empty)
        ADD(sentences,
            "--program=%s matches no assembly, namespace or class; --section=images lists the "
            "assemblies",
            profile->filter->program);
}

static void note_idle_time(GPtrArray *sentences, guint64 ns, const char *what)
{
    if (ns > 0)
        ADD(sentences,
            "the %s leave out %.3f s in which threads of the pool, the runtime or libraries had no "
            "work; --idle keeps that",
            what, (double)ns / 1e9);
}

static void note_requests(GPtrArray *sentences, const struct profile *profile)
{
    guint64 inferred = async_stacks_inferred_count(profile->async_stacks);
    if (profile->awaits.is_sampled)
        ADD(sentences,
            "awaits were sampled under load, and are estimates from %" PRIu64
            " of them; the requests' own figures are exact",
            profile->awaits.recorded_count);
    if (profile->awaits.idle_ns > 0)
        ADD(sentences,
            "the awaits leave out %.3f s in which libraries waited outside requests, or the host "
            "for its shutdown; --idle keeps that",
            (double)profile->awaits.idle_ns / 1e9);
    if (inferred > 0)
        ADD(sentences,
            "the async callers of %" PRIu64
            " samples and spans are inferred from other requests of their route",
            inferred);
    if (profile->awaits.dropped_count > 0)
        ADD(sentences, "%" PRIu64 " awaits are left out, as too many were open at once",
            profile->awaits.dropped_count);
    if (profile->requests.omitted_steps > 0)
        ADD(sentences,
            "there are too many spans, awaits and waits to keep, so the routes' details lack "
            "%" PRIu64,
            profile->requests.omitted_steps);
    if (requests_lack_stacks(&profile->requests))
        ADD(sentences, "the requests have too many distinct stacks, so in the routes' details the "
                       "later ones count for [unknown] or are missing");
    if (profile->requests.has_too_many_routes)
        ADD(sentences,
            "there are too many routes, so the later ones are summed as " ROUTE_BEYOND_LIMIT);
}

GPtrArray *profile_notes(const struct profile *profile)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    guint64 cut_stacks = count_cut_stacks(profile);
    if (cut_stacks > 0)
        ADD(sentences,
            "%" PRIu64 " %s outer frames, shown as [stack cut]: past maxframes=, or past code that "
            "cannot be unwound",
            cut_stacks, cut_stacks == 1 ? "stack lacks its" : "stacks lack their");
    note_untimed_threads(sentences, profile->omissions.untimed_threads);
    if (!profile->has_only_heap_shots)
        note_short_threads(sentences, profile);
    if (profile->omissions.missed_wall_ns > 0)
        ADD(sentences,
            "wall samples for %" PRIu64
            " ms were dropped, as they came too fast; lower sample-real=",
            profile->omissions.missed_wall_ns / 1000000);
    if (profile->allocations.sample_count > 0)
        ADD(sentences,
            "allocations are estimates from %" PRIu64
            " samples; a figure that rests on N of them is off by about 1/sqrt(N)",
            profile->allocations.sample_count);
    if (profile->allocations.line_sample_count > 0 && !profile->filter->shows_no_lines &&
        !profile->filter->grouping)
        ADD(sentences,
            "the lines of allocations are estimated from %" PRIu64
            " samples; the figures for methods and classes are exact",
            profile->allocations.line_sample_count);
    if (profile->tiers.wall_timed > 0)
        ADD(sentences,
            "the log has no CPU time for %" PRIu64
            " of its compilations, so their time is wall time, which includes waiting for a CPU",
            profile->tiers.wall_timed);
    if (profile->exception_messages.has_dropped)
        ADD(sentences, "the exceptions have too many different messages to keep, so rare ones were "
                       "dropped, and the counts of messages can be too low");
    if (profile->omissions.calls_too_deep)
        ADD(sentences, "calls beyond calldepth= are left out, and their time is in their callers'");
    note_idle_time(sentences, profile->idle_wall_ns, "wall samples");
    note_idle_time(sentences, profile->idle_wait_ns, "blocking waits");
    if (profile->locks.has_dropped)
        ADD(sentences,
            "only the first %d contended locks are told apart; the rest count by their class alone",
            LOCK_LIMIT);
    note_requests(sentences, profile);
    note_unusable_libraries(sentences, profile);
    note_empty_program(sentences, profile);
    if (callspec_selected_nothing(profile))
        ADD(sentences, "callspec= selected no method that was called");
    for (guint i = 0; i < profile->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(profile->recordings, i);
        note_stops(sentences, recording);
        /* The processes of one recording share most of their limits. */
        for (guint j = 0; j < recording->notes->len; j++) {
            const char *note = g_ptr_array_index(recording->notes, j);
            if (!g_ptr_array_find_with_equal_func(sentences, note, g_str_equal, NULL))
                ADD(sentences, "%s", note);
        }
    }
    return sentences;
}
