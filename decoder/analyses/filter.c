#include "decoder/analyses/filter.h"

#include "decoder/analyses/stack_filter.h"

struct verdicts {
    const struct filter *filter;
    struct stack_filter *stacks;
    gint8 *thread_wanted; /* by index: 0 until asked, then 1 or -1 */
};

gboolean filter_is_active(const struct filter *filter)
{
    return filter->thread || filter->assembly || filter->name || filter->from_ns > 0 ||
           filter->to_ns != G_MAXUINT64;
}

gboolean pattern_matches(const char *pattern, const char *text)
{
    if (!pattern)
        return TRUE;
    g_autofree char *folded_pattern = g_utf8_casefold(pattern, -1);
    g_autofree char *folded_text = g_utf8_casefold(text, -1);
    return g_pattern_match_simple(folded_pattern, folded_text);
}

gboolean filter_wants_thread(const struct filter *filter, const struct thread *thread)
{
    guint64 number;
    if (filter->tid && filter->tid != thread->tid)
        return FALSE;
    if (filter->thread &&
        g_ascii_string_to_unsigned(filter->thread, 10, 1, G_MAXUINT64, &number, NULL) &&
        (number == thread->id || number == thread->tid))
        return TRUE;
    g_autofree char *label = thread_label(thread);
    return pattern_matches(filter->thread, label);
}

static gboolean keep_cell(const struct cell *cell, gpointer data)
{
    const struct verdicts *verdicts = data;
    gint8 *thread_wanted = &verdicts->thread_wanted[cell->thread->index];
    if (*thread_wanted == 0)
        *thread_wanted = filter_wants_thread(verdicts->filter, cell->thread) ? 1 : -1;
    return *thread_wanted > 0 && stack_filter_wants(verdicts->stacks, cell->stack, cell->class);
}

void filter_apply(const struct filter *filter, const struct catalog *catalog, struct tally *tally)
{
    g_autofree gint8 *thread_wanted = g_new0(gint8, catalog->thread_count);
    struct verdicts verdicts = {filter, stack_filter_new(filter), thread_wanted};
    tally_retain(tally, keep_cell, &verdicts);
    stack_filter_free(verdicts.stacks);
}
