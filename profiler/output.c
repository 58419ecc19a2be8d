#include "profiler/output.h"

#include "profiler/clock.h"
#include "profiler/log/output_name.h"
#include "profiler/message.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MS = 2,
    FIFO_READER_WAIT_MS = 3000,
    COMMAND_EXIT_WAIT_MS = 10000,
    WRITE_STEP = 64 << 10, /* so that a slow reader still shows as progress */
};

/* Closes FD and returns -1, keeping errno. */
static int discard(int fd)
{
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

/* A host that starts with a standard descriptor closed must not find the log in its place. */
static int duplicate_above_stdio(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static int move_above_stdio(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = duplicate_above_stdio(fd);
    discard(fd);
    return moved;
}

static bool is_in_use(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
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
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return fd;
    if (is_in_use(fd) || (status.st_size > 0 && ftruncate(fd, 0) != 0))
        return discard(fd);
    fchmod(fd, S_IRUSR | S_IWUSR); /* an old log may have been opened to others */
    return fd;
}

static int open_named(struct output *output, bool beside)
{
    if (!beside) {
        int fd = open_file(output->name);
        if (fd >= 0 || errno != EWOULDBLOCK)
            return fd;
    }
    char *name;
    if (asprintf(&name, "%s.%d", output->name, (int)getpid()) < 0)
        return -1;
    free(output->name);
    output->name = name;
    return open_file(name);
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
    errno = error;
    return error ? discard(ends[1]) : ends[1];
}

static int open_descriptor(struct output *output, const char *spec, bool beside)
{
    if (!output->name)
        return -1;
    if (spec[0] == '|')
        return open_command(output->name + 1, &output->command);
    if (spec[0] == '#')
        return duplicate_above_stdio((int)strtol(spec + 1, NULL, 10));
    return open_named(output, spec[0] == '+' || (beside && !strstr(spec, "%p")));
}

bool output_adopt(struct output *output, int fd)
{
    struct stat status;
    output->fd = move_above_stdio(fd);
    if (output->fd < 0 || fstat(output->fd, &status) != 0)
        return false;
    output->device = status.st_dev;
    output->inode = status.st_ino;
    return true;
}

bool output_is_at(const struct output *output, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_dev == output->device &&
           status.st_ino == output->inode;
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

bool output_create(struct output *output)
{
    return output_adopt(output, open_file(output->path));
}

bool output_reopen(struct output *output, uint64_t offset)
{
    int fd = output_is_at(output, output->path) ? open(output->path, O_WRONLY | O_CLOEXEC) : -1;
    if (fd >= 0 && (is_in_use(fd) || lseek(fd, (off_t)offset, SEEK_SET) < 0))
        fd = discard(fd);
    return output_adopt(output, fd);
}

bool output_open(struct output *output, const char *spec, bool beside)
{
    *output = (struct output){.name = output_name_expand(spec + (spec[0] == '+'))};
    if (output_adopt(output, open_descriptor(output, spec, beside))) {
        find_path(output, spec);
        return true;
    }
    message("cannot open %s: %s. The program runs unprofiled; choose another place with record's "
            "-o or output=",
            output->name ? output->name : spec,
            errno == ENXIO ? "nothing reads from it" : message_for_errno(errno));
    return false;
}

bool output_is_ours(const struct output *output)
{
    struct stat status;
    return fstat(output->fd, &status) == 0 && status.st_dev == output->device &&
           status.st_ino == output->inode;
}

ssize_t output_write(const struct output *output, const void *bytes, size_t size)
{
    while (output_is_ours(output)) {
        ssize_t written = write(output->fd, bytes, size < WRITE_STEP ? size : WRITE_STEP);
        if (written >= 0 || (errno != EAGAIN && errno != EINTR))
            return written;
        poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, -1);
    }
    errno = EBADF;
    return -1;
}

void output_abandon(struct output *output)
{
    if (output_is_ours(output))
        close(output->fd);
    output->fd = -1;
}

void output_close(struct output *output)
{
    output_abandon(output);
    for (int waited = 0; output->command && waited < COMMAND_EXIT_WAIT_MS; waited += POLL_MS) {
        if (waitpid(output->command, NULL, WNOHANG) != 0)
            return;
        clock_sleep(POLL_MS * NS_PER_MS);
    }
}
