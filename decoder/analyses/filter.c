#include "decoder/analyses/filter.h"

#include <string.h>

gboolean filter_is_active(const struct filter *filter)
{
    return filter->thread || filter->assembly || filter->name || filter_picks_requests(filter) ||
           filter_limits_time(filter);
}

gboolean pattern_matches(const char *pattern, const char *text)
{
    if (!pattern)
        return TRUE;
    g_autofree char *folded_pattern = g_utf8_casefold(pattern, -1);
    g_autofree char *folded_text = g_utf8_casefold(text, -1);
    return g_pattern_match_simple(folded_pattern, folded_text);
}

void drop_assembly_extension(char *name)
{
    char *ending = strrchr(name, '.');
    if (ending && (!g_ascii_strcasecmp(ending, ".dll") || !g_ascii_strcasecmp(ending, ".exe")))
        *ending = '\0';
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

gboolean filter_wants_process(const struct filter *filter, const struct recording *recording)
{
    const char *pattern = filter->process;
    guint64 number;
    if (!pattern || (g_ascii_string_to_unsigned(pattern, 10, 1, G_MAXUINT64, &number, NULL) &&
                     number == recording->pid))
        return TRUE;
    if (strchr(pattern, ' ') && pattern_matches(pattern, recording->command))
        return TRUE;
    g_autofree char *program = recording_program(recording);
    if (!program)
        return FALSE;
    char *space = strchr(program, ' ');
    char *name = space ? space + 1 : program;
    if (pattern_matches(pattern, program) || pattern_matches(pattern, name))
        return TRUE;
    drop_assembly_extension(name);
    return pattern_matches(pattern, name);
}
