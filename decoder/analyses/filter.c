#include "decoder/analyses/filter.h"

gboolean filter_is_active(const struct filter *filter)
{
    return filter->thread || filter->assembly || filter->name || filter_limits_time(filter);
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
