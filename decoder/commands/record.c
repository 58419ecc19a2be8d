#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/launch.h"
#include "decoder/commands/module_options.h"
#include "decoder/commands/recorded_logs.h"
#include "decoder/commands/supervisor.h"
#include "decoder/model/error.h"
#include "format/files/log_kind.h"
#include "format/launch/coreclr_launch.h"
#include "format/launch/option_text.h"
#include "format/launch/record_list.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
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
    gboolean exists = log && stat(log, &status) == 0;
    if (exists && S_ISREG(status.st_mode) && status.st_size > 0 && access(log, R_OK) == 0 &&
        log_kind_at(log) != LOG_KIND_LOGPROF)
        return FAIL(
            error,
            "%s exists and is not a logprof log, so it is not overwritten; -o names the log "
            "to write, and the command comes after --",
            log);
    if (exists)
        failure = probe_existing(log, &status);
    else
        failure = log && errno != ENOENT ? errno : probe_folder(folder);
    return !failure ||
           FAIL(error, "cannot write %s: %s; %s", log ? log : folder, g_strerror(failure),
                failure == EFBIG ? "raise `ulimit -f`" : "choose another place with -o");
}

/* Options that an enclosing `logprof record` has set are ignored, as the user did not give them. */
static char *options_from_environment(void)
{
    const char *given = g_getenv(RECORD_LIST_VARIABLE) ? NULL : g_getenv(CORECLR_OPTIONS_VARIABLE);
    char *options = g_strdup(given ? given : "");
    option_text_unwrap(options);
    return options;
}

static int record(char **command, const char *log, const char *options, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(log ? log : ".");
    g_autofree char *list_path = recorded_logs_new(folder, error);
    if (!list_path)
        return STATUS_FAILED;
    g_auto(GStrv) environment = launch_environment(options, list_path, error);
    struct cleanup cleanup = {recorded_logs_remove, list_path};
    int status = environment ? supervise(command, environment, cleanup, error) : 0;
    if (!*error)
        recorded_logs_announce(list_path, command[0]);
    recorded_logs_remove(list_path);
    return *error ? STATUS_FAILED : exit_like_command(status);
}

static void ignore_until_exec(int number)
{
    (void)number;
}

/* A write of ours that fails must not end us. The command gets the signal's action as it was. */
static void survive_signal(int number)
{
    struct sigaction action;
    sigaction(number, NULL, &action);
    if (action.sa_handler == SIG_DFL)
        signal(number, ignore_until_exec);
}

int command_record(int argc, char **argv, GError **error)
{
    g_autofree char *log = NULL;
    g_auto(GStrv) user_options = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, OPTION_TEXT, &log,
         "The first process writes exactly LOG, others LOG.PID (PROGRAM.PID.logprof)", "LOG"},
        {"events", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &user_options,
         "What to record: alloc, calls, lines, sample=HZ, ... (`logprof record -e help -- "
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
    g_autofree char *inherited = options_from_environment();
    survive_signal(SIGXFSZ);
    if (!command || !module_options_check("record", log, user_options, error) ||
        ((log || !options_name_output(inherited)) && !check_output(log, error)))
        return STATUS_FAILED;
    g_autofree char *all_options = module_options_join(inherited, log, user_options);
    survive_signal(SIGPIPE);
    return record(command, log, all_options, error);
}
