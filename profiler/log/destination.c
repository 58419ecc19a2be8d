#include "profiler/log/destination.h"

#include "profiler/clock.h"
#include "profiler/log/output_name.h"
#include "profiler/log/tail.h"
#include "profiler/message.h"
#include "profiler/record_list.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    POLL_MS = 2,
    FIFO_READER_WAIT_MS = 3000,
    NAME_TRIES = 1000,
    LINK_LIMIT = 40,
};

/* Processes that inherit a descriptor share its flock() too, but not this kind of lock. It is on a
 * byte that no file has. */
static bool is_claimed(int fd)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = INT64_MAX - 1, .l_len = 1};
    if (fcntl(fd, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES))
        return false;
    errno = EWOULDBLOCK;
    return true;
}

/* Fails with EWOULDBLOCK if another process is writing to the file. */
static int open_file(const char *path)
{
    int fd;
    /* Without O_NONBLOCK a FIFO that never gets a reader would hang the host. */
    for (int waited = 0;; waited += POLL_MS) {
        fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, S_IRUSR | S_IWUSR);
        if (fd >= 0 || errno != ENXIO || waited > FIFO_READER_WAIT_MS)
            break;
        clock_sleep(POLL_MS * NS_PER_MS);
    }
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return fd;
    if (!S_ISREG(status.st_mode))
        return S_ISFIFO(status.st_mode) && (descriptor_is_in_use(fd) || is_claimed(fd))
                   ? descriptor_discard(fd)
                   : fd;
    if (descriptor_is_in_use(fd) || (status.st_size > 0 && ftruncate(fd, 0) != 0))
        return descriptor_discard(fd);
    fchmod(fd, S_IRUSR | S_IWUSR); /* an old log may have been opened to others */
    return fd;
}

/* Follows links by itself, as the one to a log that was moved leads nowhere. */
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

static int open_unless_taken(const char *name)
{
    if (!record_list_has(name) && !has_live_tail(name))
        return open_file(name);
    errno = EWOULDBLOCK;
    return -1;
}

static bool names_descriptor(const char *name)
{
    static const char *const starts[] = {"/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static int open_named(struct output *output, bool beside)
{
    if (!beside) {
        int fd = open_unless_taken(output->name);
        if (fd >= 0 || errno != EWOULDBLOCK || names_descriptor(output->name))
            return fd;
    }
    for (int number = 1;; number++) {
        char *name;
        int pid = (int)getpid();
        if ((number == 1 ? asprintf(&name, "%s.%d", output->name, pid)
                         : asprintf(&name, "%s.%d.%d", output->name, pid, number)) < 0)
            return -1;
        int fd = open_unless_taken(name);
        if (fd >= 0 || errno != EWOULDBLOCK || number == NAME_TRIES) {
            free(output->name);
            output->name = name;
            return fd;
        }
        free(name);
    }
}

static int open_inherited(struct output *output, int number)
{
    struct stat status;
    if (fstat(number, &status) != 0 || (!S_ISCHR(status.st_mode) && is_claimed(number)))
        return -1;
    output->blocks = !S_ISREG(status.st_mode);
    return descriptor_above_stdio(number);
}

/* A command that is itself a Mono program would otherwise start a command of its own, endlessly. */
static char **environment_without_profiler(void)
{
    static const char prefix[] = "MONO_ENV_OPTIONS=";
    size_t count = 0;
    while (environ[count])
        count++;
    char **kept = calloc(count + 1, sizeof *kept);
    for (size_t from = 0, to = 0; kept && from < count; from++)
        if (strncmp(environ[from], prefix, sizeof prefix - 1) != 0)
            kept[to++] = environ[from];
    return kept;
}

static int open_command(char *command, pid_t *pid)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    char **environment = environment_without_profiler();
    char *arguments[] = {(char[]){"sh"}, (char[]){"-c"}, command, NULL};
    int error = posix_spawn(pid, "/bin/sh", &actions, NULL, arguments, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    errno = error;
    return error ? descriptor_discard(ends[1]) : ends[1];
}

static int open_descriptor(struct output *output, const char *spec, bool beside)
{
    if (!output->name)
        return -1;
    if (spec[0] == '|')
        return open_command(output->name + 1, &output->command);
    if (spec[0] == '#')
        return open_inherited(output, (int)strtol(spec + 1, NULL, 10));
    return open_named(output, spec[0] == '+' || (beside && !strstr(spec, "%p")));
}

/* The host may change its folder, and the name may be a link. */
static void find_path(struct output *output, const char *spec)
{
    char *path = strchr("|#", spec[0]) ? NULL : realpath(output->name, NULL);
    if (path && output_is_at(output, path))
        output->path = path;
    else
        free(path);
}

bool destination_open(struct output *output, const char *spec, bool beside)
{
    *output = (struct output){.name = output_name_expand(spec + (spec[0] == '+'))};
    if (output_adopt(output, open_descriptor(output, spec, beside))) {
        find_path(output, spec);
        return true;
    }
    message("cannot open %s: %s. The program runs unprofiled; choose another place with record's "
            "-o or output=",
            output->name ? output->name : spec,
            errno == ENXIO         ? "nothing reads from it"
            : errno == EWOULDBLOCK ? "another process is writing to it"
                                   : message_for_errno(errno));
    return false;
}
