#include "decoder/findings/next_command.h"

#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static gboolean means_nothing_to_a_shell(char byte)
{
    return g_ascii_isalnum(byte) || strchr("_-+.,:/@%", byte);
}

/* A terminal must not get control characters, so those are written in the shell's own escapes. */
static void append_word(GString *command, const char *word)
{
    const char *special = word;
    while (*special && means_nothing_to_a_shell(*special))
        special++;
    g_autoptr(GString) shown = g_string_new(NULL);
    append_escaped(shown, word, "");
    if (g_str_equal(shown->str, word)) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append(command, *word && !*special ? word : quoted);
        return;
    }
    g_string_append(command, "$'");
    for (const char *at = word; *at; at++)
        g_string_append_printf(command, means_nothing_to_a_shell(*at) ? "%c" : "\\%03o",
                               (guchar)*at);
    g_string_append_c(command, '\'');
}

static void append_option(GString *command, const char *option, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(command, " %s=", option);
    append_word(command, value);
}

static void append_time(GString *command, guint64 ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    gsize unit = 0;
    for (; ns % 1000 == 0 && unit + 1 < G_N_ELEMENTS(units); unit++)
        ns /= 1000;
    g_string_append_printf(command, "%" PRIu64 "%s", ns, units[unit]);
}

static void append_filter(GString *command, const struct filter *filter)
{
    append_option(command, "--process", filter->process);
    append_option(command, "--thread", filter->thread);
    append_option(command, "--assembly", filter->assembly);
    append_option(command, "--name", filter->name);
    append_option(command, "--route", filter->route);
    append_option(command, "--request", filter->request);
    append_option(command, "--program", filter->program);
    if (filter->managed_only)
        g_string_append(command, " --managed");
    if (!filter_limits_time(filter))
        return;
    g_string_append(command, " --time=");
    append_time(command, filter->from_ns);
    g_string_append_c(command, '-');
    if (filter->to_ns != G_MAXUINT64)
        append_time(command, filter->to_ns);
}

/* A path that names no file stands for the pieces of a rotated log. */
static gboolean can_be_read_again(const char *path)
{
    struct stat status;
    return !g_str_equal(path, "-") && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

/* Takes over COMMAND. */
static char *finish_with_logs(GString *command, const struct survey *survey)
{
    append_option(command, "--sysroot", survey->search->sysroot);
    for (char **folder = survey->search->symbol_folders; folder && *folder; folder++)
        append_option(command, "--symbols", *folder);
    for (char **path = survey->paths; *path; path++) {
        if (!can_be_read_again(*path))
            return g_string_free(command, TRUE);
        g_string_append(command, **path == '-' ? " ./" : " ");
        append_word(command, *path);
    }
    return g_string_free(command, FALSE);
}

/* Takes over NAME. Without its parameters and a remark such as [async], it seldom needs quotes. */
static char *without_ending(char *name)
{
    static const char *const endings[] = {" (", " [async", " [iterator"};
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
        char *ending = strstr(name, endings[i]);
        if (ending)
            *ending = '\0';
    }
    return name;
}

/* The name as the sentence has it, unless generic arguments keep that from matching. */
static char *pattern_for(const struct symbol *method)
{
    g_autofree char *name = without_ending(name_without_namespace(method));
    return strstr(method->source_name, name) ? g_steal_pointer(&name)
                                             : without_ending(g_strdup(method->source_name));
}

char *report_command(const struct survey *survey, const char *options, const struct symbol *method)
{
    const struct filter *filter = survey->profile->filter;
    GString *command = g_string_new("logprof report ");
    g_string_append(command, options);
    if (method && !filter->name) {
        g_autofree char *name = pattern_for(method);
        append_option(command, "--name", name);
    }
    append_filter(command, filter);
    return finish_with_logs(command, survey);
}

char *route_command(const struct survey *survey, const char *options, const struct symbol *route)
{
    struct filter narrowed = *survey->profile->filter;
    g_autofree char *name = g_strdup(route->name);
    narrowed.route = narrowed.request ? narrowed.route : name;
    GString *command = g_string_new("logprof report ");
    g_string_append(command, options);
    append_filter(command, &narrowed);
    return finish_with_logs(command, survey);
}

char *heap_command(const struct survey *survey, const char *options,
                   const struct recording *recording)
{
    const struct profile *profile = survey->profile;
    GString *command = g_string_new("logprof heap ");
    g_string_append(command, options);
    if (profile->filter->process || profile->recordings->len > 1)
        g_string_append_printf(command, " --process=%" PRIu64, recording->pid);
    return finish_with_logs(command, survey);
}
