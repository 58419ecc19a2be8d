#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/launch.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/readers/log_groups.h"
#include "format/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns 0 or an error number. Opening a FIFO here would end it for its reader. */
static int probe_existing(const char *path, const struct stat *status)
{
    if (S_ISFIFO(status->st_mode))
        return access(path, W_OK) == 0 ? 0 : errno;
    int fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    int failure = fd >= 0 && write(fd, "", 0) == 0 ? 0 : errno;
    if (fd >= 0)
        close(fd);
    return failure;
}

static int probe_folder(const char *folder)
{
    g_autofree char *probe = g_build_filename(folder, ".logprof-XXXXXX", NULL);
    int fd = g_mkstemp(probe);
    int failure = fd >= 0 && write(fd, "", 1) == 1 ? 0 : errno;
    if (fd >= 0) {
        close(fd);
        unlink(probe);
    }
    return failure;
}

/* Leaves an old log alone, in case the command turns out not to write a new one. */
static gboolean check_output(const char *log, GError **error)
{
    g_autofree char *folder = log ? g_path_get_dirname(log) : g_get_current_dir();
    struct stat status;
    int failure;
    if (log && stat(log, &status) == 0)
        failure = probe_existing(log, &status);
    else
        failure = log && errno != ENOENT ? errno : probe_folder(folder);
    return !failure || FAIL(error, "cannot write %s: %s; choose another place with -o",
                            log ? log : folder, g_strerror(failure));
}

static void append_literal_path(GString *options, const char *path)
{
    for (; *path; path++) {
        if (*path == '%')
            g_string_append_c(options, '%');
        else if (g_ascii_isspace(*path) || strchr("\\\"',", *path))
            g_string_append_c(options, '\\');
        g_string_append_c(options, *path);
    }
}

/* The path is absolute, as the command may change its folder before it starts Mono. It comes first,
 * where no quote that the user left open can swallow it. */
static char *module_options(const char *log, char **user_options)
{
    GString *options = g_string_new("output=");
    if (!log || !g_path_is_absolute(log)) {
        g_autofree char *folder = g_get_current_dir();
        append_literal_path(options, folder);
        g_string_append(options, g_str_has_suffix(folder, "/") ? "" : "/");
    }
    if (log)
        append_literal_path(options, log);
    else
        g_string_append(options, "%n.%p.logprof");
    for (; user_options && *user_options; user_options++)
        g_string_append_printf(options, ",%s", *user_options);
    return g_string_free(options, FALSE);
}

static gboolean check_options(const char *log, char **user_options, GError **error)
{
    if (log && (!*log || g_str_equal(log, "-")))
        return FAIL_USAGE(error, "-o needs a file's name; standard output belongs to the command");
    for (; user_options && *user_options; user_options++)
        if (g_regex_match_simple("(^|,)\\s*output\\s*=", *user_options,
                                 G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return FAIL_USAGE(error, "record chooses the output itself; use -o LOG, not output=");
    return TRUE;
}

/* As short as it can be typed from here. */
static char *spell_for_shell(const char *path)
{
    g_autofree char *folder = g_get_current_dir();
    gsize length = strlen(folder);
    if (g_str_has_prefix(path, folder) && path[length] == '/' && path[length + 1] != '-')
        path += length + 1;
    return g_regex_match_simple("^[\\w./+-]+\\z", path, G_REGEX_RAW, 0) ? g_strdup(path)
                                                                        : g_shell_quote(path);
}

/* Those that an earlier run left do not count. */
static gboolean has_pieces(const char *log)
{
    struct log_facts facts = log_facts_of(log);
    if (facts.piece <= 1)
        return FALSE;
    g_autofree char *folder_path = g_path_get_dirname(log);
    g_autofree char *name = g_path_get_basename(log);
    g_autofree char *prefix = g_strconcat(name, PIECE_INFIX, NULL);
    g_autoptr(GDir) folder = g_dir_open(folder_path, 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(folder_path, entry, NULL);
        if (g_str_has_prefix(entry, prefix) && log_facts_of(path).run == facts.run)
            return TRUE;
    }
    return FALSE;
}

/* The pieces and the tail file are beside the file that a link leads to. */
static char *follow_link(const char *path)
{
    g_autofree char *target =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    return g_strdup(target ? target : path);
}

static void list_logs(const char *list_path, const char *program)
{
    g_autofree char *list = NULL;
    gsize size = 0;
    g_file_get_contents(list_path, &list, &size, NULL);
    if (size == 0)
        print_line(stderr,
                   "logprof: %s never loaded the module, so there is no log. It has to run Mono "
                   "with MONO_ENV_OPTIONS and LD_LIBRARY_PATH left as they are, or .NET with the "
                   "CORECLR_ variables and without DOTNET_EnableDiagnostics=0",
                   program);

    if (size == 0 && WITH_RECORDER && !WITH_MONO)
        print_line(stderr, "logprof: this build cannot record Mono, as it was configured "
                           "--without-mono");

    g_autoptr(GString) logs = g_string_new(NULL);
    for (gsize at = 0; at < size; at += strlen(list + at) + 1) {
        if (!list[at])
            continue;
        g_autofree char *log = spell_for_shell(list + at);
        g_autofree char *file = follow_link(list + at);
        g_autofree char *stem = spell_for_shell(file);
        g_autofree char *tail = g_strconcat(file, TAIL_SUFFIX, NULL);
        gboolean rotated = has_pieces(file);
        print_line(stderr, "logprof: wrote %s%s%s", log,
                   rotated ? ", and its earlier pieces beside it" : "",
                   g_file_test(tail, G_FILE_TEST_EXISTS)
                       ? "; its process was killed or still runs, so keep its " TAIL_SUFFIX
                         " file with it"
                       : "");
        if (rotated)
            g_string_append_printf(logs, " %s" PIECE_INFIX "*", stem);
        g_string_append_printf(logs, " %s", log);
    }
    if (logs->len > 0)
        print_line(stderr, "logprof: next, run: logprof report%s", logs->str);
}

static int record(char **command, const char *options, GError **error)
{
    g_autofree char *list_path = NULL;
    int list = g_file_open_tmp("logprof-record-XXXXXX", &list_path, error);
    if (list < 0)
        return STATUS_FAILED;
    close(list);

    g_auto(GStrv) environment = launch_environment(options, list_path, error);
    int status = environment ? launch_and_wait(command, environment, error) : STATUS_FAILED;
    if (!*error)
        list_logs(list_path, command[0]);
    unlink(list_path);
    return status;
}

int command_record(int argc, char **argv, GError **error)
{
    g_autofree char *log = NULL;
    g_auto(GStrv) user_options = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, OPTION_TEXT, &log,
         "The first process writes exactly LOG, others LOG.PID (PROGRAM.PID.logprof)", "LOG"},
        {"events", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &user_options,
         "The module's options: alloc, calls, lines, sample=HZ, ... (`logprof record -e help -- "
         "COMMAND` "
         "lists them)",
         "OPTIONS"},
        {0},
    };
    struct syntax syntax = {
        .operands = "-- COMMAND...",
        .summary =
            "Runs COMMAND, profiling each Mono or .NET process in it, and exits with its status.",
        .options = options,
        .options_first = TRUE};
    char **command = parse_arguments(&syntax, argc, argv, error);
    if (!command || !check_options(log, user_options, error) || !check_output(log, error))
        return STATUS_FAILED;
    g_autofree char *all_options = module_options(log, user_options);
    return record(command, all_options, error);
}
