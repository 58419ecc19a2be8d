#include "decoder/commands/module_options.h"

#include "decoder/model/error.h"
#include "format/launch/option_text.h"

#include <string.h>

static void append_literal_path(GString *options, const char *path)
{
    for (; *path; path++) {
        if (*path == '%')
            g_string_append_c(options, '%');
        else if (g_ascii_isspace(*path) || strchr("\\\"',;", *path))
            g_string_append_c(options, '\\');
        g_string_append_c(options, *path);
    }
}

gboolean options_name_output(const char *options)
{
    return g_regex_match_simple("(^|,)\\s*output\\s*=", options, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* The path is absolute, as the profiled process may be in another folder. */
static void append_output(GString *options, const char *log)
{
    g_string_append(options, options->len > 0 ? ",output=" : "output=");
    if (!log || !g_path_is_absolute(log)) {
        g_autofree char *folder = g_get_current_dir();
        append_literal_path(options, folder);
        g_string_append(options, g_str_has_suffix(folder, "/") ? "" : "/");
    }
    if (log)
        append_literal_path(options, log);
    else
        g_string_append(options, "%n.%p.logprof");
}

char *module_options_join(const char *inherited, const char *log, char **user_options)
{
    GString *options = g_string_new(inherited);
    if (log || !options_name_output(inherited))
        append_output(options, log);
    for (; user_options && *user_options; user_options++) {
        option_text_unwrap(*user_options);
        g_string_append_printf(options, ",%s", *user_options);
    }
    return g_string_free(options, FALSE);
}

gboolean module_options_check(const char *command, const char *log, char **user_options,
                              GError **error)
{
    if (log && (!*log || g_str_equal(log, "-")))
        return FAIL_USAGE(error, "-o needs a file's name; standard output belongs to the command");
    for (; user_options && *user_options; user_options++)
        if (options_name_output(*user_options))
            return FAIL_USAGE(error,
                              "%s chooses the output itself; use -o LOG, not output=", command);
    return TRUE;
}
