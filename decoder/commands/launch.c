#include "decoder/commands/launch.h"

#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "format/coreclr_launch.h"
#include "format/module_folder.h"
#include "format/record_list.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#define MODULE_FILE "libmono-profiler-logprof.so"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128
};

/* The folder holds the module alone, so putting it on the library path changes nothing else. */
static char *find_module_folder(GError **error)
{
    char path[PATH_MAX];
    gboolean is_there = find_in_module_folder(MODULE_FILE, path);
    g_autofree char *module = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(module);
    if (is_there)
        return g_steal_pointer(&folder);
    (void)FAIL(error, "%s is not in %s; %s", MODULE_FILE, folder,
               WITH_RECORDER ? "install logprof again"
                             : "this logprof only reads logs. To record, build it without "
                               "--disable-recorder");
    return NULL;
}

static char **prepend(char **environment, const char *name, const char *value,
                      const char *separator)
{
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *joined = g_strjoin(separator, value, old && *old ? old : NULL, NULL);
    return g_environ_setenv(environment, name, joined, TRUE);
}

static char **prepare_mono(char **environment, const char *folder, const char *options)
{
    /* Mono splits the variable at spaces, and takes quotes and backslashes out. */
    g_autoptr(GString) flag = g_string_new("--profile=logprof:");
    for (const char *at = options; *at; at++) {
        if (g_ascii_isspace(*at) || strchr("\\\"'", *at))
            g_string_append_c(flag, '\\');
        g_string_append_c(flag, *at);
    }
    environment = prepend(environment, "MONO_ENV_OPTIONS", flag->str, " ");
    return prepend(environment, "LD_LIBRARY_PATH", folder, ":");
}

/* CoreCLR has one main profiler, and prefers a path that is given for its CPU. */
static char **prepare_coreclr(char **environment, const char *folder, const char *options)
{
    const char *other = g_environ_getenv(environment, "CORECLR_PROFILER");
    if (other && g_ascii_strcasecmp(other, CORECLR_PROFILER_GUID) != 0 &&
        g_strcmp0(g_environ_getenv(environment, "CORECLR_ENABLE_PROFILING"), "1") == 0)
        print_line(stderr, "logprof: .NET loads logprof in place of the profiler %s", other);
    g_autofree char *module = g_build_filename(folder, MODULE_FILE, NULL);
    environment = g_environ_unsetenv(environment, "CORECLR_PROFILER_PATH_64");
    environment = g_environ_unsetenv(environment, "CORECLR_PROFILER_PATH_ARM64");
    environment = g_environ_setenv(environment, "CORECLR_ENABLE_PROFILING", "1", TRUE);
    environment = g_environ_setenv(environment, "CORECLR_PROFILER", CORECLR_PROFILER_GUID, TRUE);
    environment = g_environ_setenv(environment, "CORECLR_PROFILER_PATH", module, TRUE);
    return g_environ_setenv(environment, CORECLR_OPTIONS_VARIABLE, options, TRUE);
}

char **launch_environment(const char *options, const char *list_path, GError **error)
{
    g_autofree char *folder = find_module_folder(error);
    if (!folder)
        return NULL;
    char **environment = prepare_mono(g_get_environ(), folder, options);
    environment = prepare_coreclr(environment, folder, options);
    return g_environ_setenv(environment, RECORD_LIST_VARIABLE, list_path, TRUE);
}

/* A terminal signals the command itself; a signal sent to this process alone is passed on. */
static int wait_and_forward(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, number);
    }
    return WIFSIGNALED(status) ? STATUS_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

int launch_and_wait(char **command, char **environment, GError **error)
{
    static const int handled[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals;
    sigset_t original;
    sigemptyset(&signals);
    for (gsize i = 0; i < G_N_ELEMENTS(handled); i++)
        sigaddset(&signals, handled[i]);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the status would be lost */
    sigprocmask(SIG_BLOCK, &signals, &original);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &original);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int failure = posix_spawnp(&child, command[0], NULL, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    if (!failure)
        return wait_and_forward(child, &signals);

    int status = failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    g_set_error(error, LOGPROF_ERROR, status, "cannot run %s: %s; %s", command[0],
                g_strerror(failure),
                g_str_has_suffix(command[0], ".exe")   ? "put `mono` before it"
                : g_str_has_suffix(command[0], ".dll") ? "put `dotnet` before it"
                                                       : "check its name and the PATH");
    return status;
}
