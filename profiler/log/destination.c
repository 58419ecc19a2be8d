#include "profiler/log/destination.h"

#include "format/files/descriptor_name.h"
#include "profiler/base/attributes.h"
#include "profiler/base/message.h"
#include "profiler/buffers/stale_tails.h"
#include "profiler/log/named_file.h"
#include "profiler/log/output_name.h"
#include "profiler/log/record_list.h"
#include "profiler/options/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUTPUT_COMMAND_MARK "LOGPROF_IN_OUTPUT_COMMAND"

enum {
    NAME_TRIES = 100000, /* a container's first process has the same id at every restart */
    LINK_LIMIT = 40,
};

/* This follows links by itself. realpath() fails on the link to a log that has been moved away, and
 * that log's writer may still be alive. */
static bool has_live_tail(const char *name)
{
    char path[2 * PATH_MAX];
    char target[PATH_MAX];
    snprintf(path, PATH_MAX, "%s", name);
    for (int links = 0; links < LINK_LIMIT && strlen(path) < PATH_MAX; links++) {
        ssize_t size = readlink(path, target, sizeof target - 1);
        if (size <= 0)
            return tail_is_held(path);
        char *slash = target[0] == '/' ? NULL : strrchr(path, '/');
        *(char *)mempcpy(slash ? slash + 1 : path, target, (size_t)size) = '\0';
    }
    return false;
}

static int open_unless_taken(const char *name, enum file_naming naming,
                             const struct destination *destination)
{
    if (!record_list_has(name) && !has_live_tail(name))
        return named_file_open(
            name, (struct file_request){naming, destination->kind, destination->rotates});
    errno = EWOULDBLOCK;
    return -1;
}

/* The NUMBERth name to try for PATTERN: its %p is PID, PID-2 and so on, or else it is followed by
 * .PID, .PID.2 and so on. The caller frees it. */
static char *name_for_process(const char *pattern, bool beside, int number)
{
    char id[32];
    if (number > 1)
        snprintf(id, sizeof id, "%d%c%d", (int)getpid(), beside ? '.' : '-', number);
    else
        snprintf(id, sizeof id, "%d", (int)getpid());
    if (!beside)
        return output_name_expand(pattern, id);
    char *stem = output_name_expand(pattern, NULL);
    char *name = NULL;
    if (stem && asprintf(&name, "%s.%s", stem, id) < 0)
        name = NULL;
    free(stem);
    return name;
}

static int open_for_process(struct checked_fd *output, const char *pattern, bool beside,
                            const struct destination *destination)
{
    for (int number = 1;; number++) {
        free(output->name);
        output->name = name_for_process(pattern, beside, number);
        int fd = output->name ? open_unless_taken(output->name, NAMED_BY_PROCESS, destination) : -1;
        if (fd >= 0 || errno != EWOULDBLOCK || number == NAME_TRIES)
            return fd;
    }
}

static int open_named(struct checked_fd *output, const struct destination *destination)
{
    const char *spec = destination->spec;
    if (spec[0] == '+')
        return open_for_process(output, spec + 1, true, destination);
    if (descriptor_from_path(output->name) >= 0 && !destination->is_beside)
        return open_unless_taken(output->name, NAMED_DESCRIPTOR, destination);
    if (output_name_has_pid(spec))
        return open_for_process(output, spec, false, destination);
    if (!destination->is_beside) {
        int fd = open_unless_taken(output->name, NAMED_BY_USER, destination);
        if (fd >= 0 || errno != EWOULDBLOCK)
            return fd;
    }
    return open_for_process(output, spec, true, destination);
}

static int open_inherited(struct checked_fd *output, int number)
{
    struct stat status;
    if (fstat(number, &status) != 0 ||
        (!S_ISCHR(status.st_mode) && !shared_descriptor_claim(number)))
        return -1;
    output->blocks = !S_ISREG(status.st_mode);
    if (!output->blocks)
        fchmod(number, S_IRUSR | S_IWUSR);
    return descriptor_above_stdio(number);
}

static bool loads_profiler(const char *variable)
{
    static const char *const starts[] = {
        "MONO_ENV_OPTIONS=", "CORECLR_ENABLE_PROFILING=", "DOTNET_ENABLE_PROFILING=", "LOGPROF_"};
    for (size_t i = 0; i < ARRAY_LENGTH(starts); i++)
        if (strncmp(variable, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* A command that is itself profiled would start a command of its own, endlessly. The mark is for
 * one that sets up the profiler again, as a wrapper script may. */
static char **environment_without_profiler(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **kept = calloc(count + 2, sizeof *kept);
    if (!kept)
        return NULL;
    kept[0] = (char *)OUTPUT_COMMAND_MARK "=1";
    for (size_t from = 0, to = 1; from < count; from++)
        if (!loads_profiler(environ[from]))
            kept[to++] = environ[from];
    return kept;
}

/* It ends when its input does. Ctrl-C reaches it too, but must not cut off the end of the log. */
static int open_command(char *command, pid_t *pid)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    char **environment = environment_without_profiler();
    char *arguments[] = {
        (char[]){"sh"}, (char[]){"-c"}, (char[]){"trap '' HUP INT TERM; eval \"$1\""},
        (char[]){"sh"}, command,        NULL};
    posix_spawnattr_t attributes; /* the calling thread may have signals blocked */
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(pid, "/bin/sh", &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    errno = error;
    return error ? descriptor_discard(ends[1]) : ends[1];
}

static int open_descriptor(struct checked_fd *output, const struct destination *destination)
{
    const char *spec = destination->spec;
    if (!output->name)
        return -1;
    if (spec[0] == '|')
        return open_command(output->name + 1, &output->command);
    if (spec[0] == '#')
        return open_inherited(output, (int)strtol(spec + 1, NULL, 10));
    return open_named(output, destination);
}

/* The host may change its folder, and the name may be a link. */
static void find_path(struct checked_fd *output, const char *spec)
{
    char *path = output_names_file(spec) ? realpath(output->name, NULL) : NULL;
    if (path && checked_fd_is_at(output, path))
        output->path = path;
    else
        free(path);
}

static const char *describe_refusal(int error)
{
    switch (error) {
    case ENXIO:
        return "nothing reads from it";
    case EWOULDBLOCK:
        return "another process is writing to it";
    case EEXIST:
        return "it exists, and is not a log that this one may replace";
    case EALREADY:
        return "it holds an earlier log that has to be kept, and cannot be renamed";
    case EOWNERDEAD:
        return "it belongs to another user, who could read the log";
    default:
        return message_for_errno(error);
    }
}

bool destination_open(struct checked_fd *output, const struct destination *destination,
                      struct failure *failure)
{
    *output = (struct checked_fd){.fd = -1};
    if (secure_getenv(OUTPUT_COMMAND_MARK))
        return false;
    output->name = output_name_expand(destination->spec, NULL);
    if (!checked_fd_adopt(output, open_descriptor(output, destination)))
        return FAIL(failure,
                    "cannot open %s: %s. The program runs unprofiled; choose another place with "
                    "-o or output=",
                    output->name ? output->name : destination->spec, describe_refusal(errno));
    find_path(output, destination->spec);
    return true;
}
