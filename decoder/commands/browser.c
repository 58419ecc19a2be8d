#include "decoder/commands/browser.h"

#include "decoder/model/error.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A command that has not failed by then is taken to be the browser itself. */
    START_LIMIT_US = 2000000,
    POLL_US = 10000
};

/* wslview is for Linux under Windows. */
#define DESKTOP_OPENERS "xdg-open:gio open:wslview:x-www-browser"

static gboolean is_set(const char *variable)
{
    const char *value = g_getenv(variable);
    return value && value[strspn(value, " \t\r\n")];
}

gboolean has_browser(void)
{
    return is_set("BROWSER") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") ||
           is_set("WSL_DISTRO_NAME");
}

/* A program's path needs no quotes, even if it has spaces. */
static gboolean split_command(const char *command, char ***words, GError **error)
{
    if (!g_path_is_absolute(command) || !g_file_test(command, G_FILE_TEST_IS_EXECUTABLE))
        return g_shell_parse_argv(command, NULL, words, error);
    *words = g_strdupv((char *[]){(char *)command, NULL});
    return TRUE;
}

/* By the convention for BROWSER, %s stands for the page, which is otherwise the last argument. No
 * shell is involved, so the page's path stays one word. */
static char **with_page(char **words, const char *path)
{
    GPtrArray *arguments = g_ptr_array_new();
    guint uses = 0;
    for (char **word = words; *word; word++) {
        GString *argument = g_string_new(*word);
        uses += g_string_replace(argument, "%s", path, 0);
        g_ptr_array_add(arguments, g_string_free(argument, FALSE));
    }
    if (uses == 0)
        g_ptr_array_add(arguments, g_strdup(path));
    g_ptr_array_add(arguments, NULL);
    return (char **)g_ptr_array_free(arguments, FALSE);
}

/* The browser is to outlive the terminal, and any Ctrl-C in it. */
static void detach(gpointer unused G_GNUC_UNUSED)
{
    setsid();
    signal(SIGXFSZ, SIG_DFL);
}

/* The browser gets none of our streams, as a pipe from them would stay open until it is closed. */
static gboolean start(const char *command, const char *path, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!split_command(command, &words, error))
        return FALSE;
    g_auto(GStrv) arguments = with_page(words, path);
    GPid child = 0;
    if (!g_spawn_async(NULL, arguments, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                           G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                       detach, NULL, &child, error))
        return FALSE;
    int status = 0;
    gint64 deadline = g_get_monotonic_time() + START_LIMIT_US;
    while (waitpid(child, &status, WNOHANG) == 0 && g_get_monotonic_time() < deadline)
        g_usleep(POLL_US);
    return g_spawn_check_wait_status(status, error);
}

static char *describe_failure(const char *command, const GError *problem)
{
    gboolean is_absent = g_error_matches(problem, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);
    if (is_absent)
        return g_strdup_printf("%s is not installed", command);
    return g_strdup_printf("%s failed (%s)", command, problem->message);
}

gboolean show_in_browser(const char *path, GError **error)
{
    const char *list = is_set("BROWSER") ? g_getenv("BROWSER") : DESKTOP_OPENERS;
    /* The colon of file://%s separates nothing. */
    g_auto(GStrv) commands = g_regex_split_simple(":(?!//)", list, G_REGEX_RAW, 0);
    g_autoptr(GString) failures = g_string_new(NULL);
    for (char **command = commands; *command; command++) {
        g_autoptr(GError) problem = NULL;
        if (!*g_strstrip(*command))
            continue;
        if (start(*command, path, &problem))
            return TRUE;
        g_autofree char *failure = describe_failure(*command, problem);
        g_string_append_printf(failures, "%s %s", failures->len ? "," : ":", failure);
    }
    return FAIL(error, "cannot start a browser%s", failures->str);
}
