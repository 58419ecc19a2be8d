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

GPtrArray *profile_notes(const struct profile *profile)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    guint64 cut_stacks = count_cut_stacks(profile);
    if (cut_stacks > 0)
        ADD(sentences,
            "%" PRIu64 " stacks lack their outer frames, shown as [stack cut]; the option "
            "maxframes= sets how many are kept",
            cut_stacks);
    if (profile->calls_too_deep)
        ADD(sentences, "calls beyond calldepth= are left out, and their time is in their callers'");
    for (guint i = 0; i < profile->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(profile->recordings, i);
        if (recording->unknown_events > 0)
            ADD(sentences, "%s has %" PRIu64 " events of kinds that only a later logprof knows",
                recording->path, recording->unknown_events);
    }
    return sentences;
}
