#include "decoder/analyses/caveats.h"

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
    return sentences;
}

static guint64 count_cut_stacks(const struct profile *profile)
{
    guint64 count = 0;
    for (int topic = 0; topic < TOPIC_COUNT; topic++) {
        const GPtrArray *cells = profile->tallies[topic]->cells;
        for (guint i = 0; i < cells->len; i++) {
            const struct cell *cell = g_ptr_array_index(cells, i);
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

GPtrArray *profile_notes(const struct profile *profile)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    guint64 cut_stacks = count_cut_stacks(profile);
    if (cut_stacks > 0)
        ADD(sentences,
            "%" PRIu64 " %s outer frames, shown as [stack cut]: past maxframes=, or past code that "
            "cannot be unwound",
            cut_stacks, cut_stacks == 1 ? "stack lacks its" : "stacks lack their");
    note_untimed_threads(sentences, profile->untimed_threads);
    if (profile->missed_wall_ns > 0)
        ADD(sentences,
            "wall samples for %" PRIu64
            " ms were dropped, as they came too fast; lower sample-real=",
            profile->missed_wall_ns / 1000000);
    if (profile->calls_too_deep)
        ADD(sentences, "calls beyond calldepth= are left out, and their time is in their callers'");
    for (guint i = 0; i < profile->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(profile->recordings, i);
        if (profile->tallies[TOPIC_CALLS]->cells->len == 0 && !filter_is_active(profile->filter) &&
            g_regex_match_simple("(^|,)\\s*callspec", recording->options, G_REGEX_CASELESS, 0))
            ADD(sentences, "callspec= selected no method that was called");
        for (guint j = 0; j < recording->notes->len; j++)
            ADD(sentences, "%s", (const char *)g_ptr_array_index(recording->notes, j));
    }
    return sentences;
}
