#include "profiler/output.h"

#include "profiler/clock.h"
#include "profiler/log/output_name.h"
#include "profiler/log/tail.h"
#include "profiler/message.h"
#include "profiler/record_list.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MS = 2,
    FIFO_READER_WAIT_MS = 3000,
    COMMAND_EXIT_WAIT_MS = 10000,
    WRITE_STEP = 64 << 10, /* so that a slow disk still shows as progress */
    RETRY_MS = 200,        /* a socket takes more long before poll() says so */
    NAME_TRIES = 1000,
    REOPEN_TRIES = 3,
    LINK_LIMIT = 40,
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

bool output_is_taken(const char *path)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    bool taken = fd >= 0 && is_in_use(fd);
    if (fd >= 0)
        close(fd);
    return taken;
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
        return S_ISFIFO(status.st_mode) && (is_in_use(fd) || is_claimed(fd)) ? discard(fd) : fd;
    if (is_in_use(fd) || (status.st_size > 0 && ftruncate(fd, 0) != 0))
        return discard(fd);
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
    return duplicate_above_stdio(number);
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
    return error ? discard(ends[1]) : ends[1];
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
    unlink(output->path);
    int fd = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return output_adopt(output, fd >= 0 && is_in_use(fd) ? discard(fd) : fd);
}

static bool reopen_once(struct output *output, uint64_t offset)
{
    int fd = output_is_at(output, output->path) ? open(output->path, O_WRONLY | O_CLOEXEC) : -1;
    if (fd >= 0 && (is_in_use(fd) || lseek(fd, (off_t)offset, SEEK_SET) < 0))
        fd = discard(fd);
    return output_adopt(output, fd);
}

/* A host that is still closing its descriptors one by one may take the new one too. */
bool output_reopen(struct output *output, uint64_t offset)
{
    const struct output closed = *output;
    for (int tries = 0; tries < REOPEN_TRIES; tries++) {
        if (reopen_once(output, offset) && output->inode == closed.inode)
            return true;
        *output = closed;
    }
    output->fd = -1;
    return false;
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
            errno == ENXIO         ? "nothing reads from it"
            : errno == EWOULDBLOCK ? "another process is writing to it"
                                   : message_for_errno(errno));
    return false;
}

bool output_is_ours(const struct output *output)
{
    struct stat status;
    return fstat(output->fd, &status) == 0 && status.st_dev == output->device &&
           status.st_ino == output->inode;
}

/* A write that blocks returns only when all is taken, which would hide a slow reader's progress. */
static ssize_t write_some(const struct output *output, const void *bytes, size_t size)
{
    if (!output->blocks)
        return write(output->fd, bytes, size < WRITE_STEP ? size : WRITE_STEP);
    ssize_t sent = send(output->fd, bytes, size < PIPE_BUF ? size : PIPE_BUF, MSG_DONTWAIT);
    return sent >= 0 || errno != ENOTSOCK
               ? sent
               : write(output->fd, bytes, size < PIPE_BUF ? size : PIPE_BUF);
}

ssize_t output_write(struct output *output, uint64_t offset, const void *bytes, size_t size)
{
    while (output_is_ours(output) ||
           (output->path && output->fd >= 0 && output_reopen(output, offset))) {
        ssize_t written = write_some(output, bytes, size);
        if (written < 0 && errno == EBADF && !output_is_ours(output))
            continue;
        if (written >= 0 || (errno != EAGAIN && errno != EINTR))
            return written;
        poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, RETRY_MS);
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
