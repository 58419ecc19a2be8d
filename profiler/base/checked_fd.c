#include "profiler/base/checked_fd.h"

#include "format/files/disk_room.h"
#include "profiler/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MS = 2,
    COMMAND_EXIT_WAIT_MS = 10000,
    WRITE_STEP = 64 << 10, /* so that a slow disk still shows as progress */
    RETRY_MS = 200,        /* a socket has room again long before poll() says so */
    REOPEN_TRIES = 3,
};

int descriptor_discard(int fd)
{
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

int descriptor_above_stdio(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

int descriptor_move_above_stdio(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = descriptor_above_stdio(fd);
    descriptor_discard(fd);
    return moved;
}

bool descriptor_is_in_use(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool file_is_in_use(const char *path)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    bool taken = fd >= 0 && descriptor_is_in_use(fd);
    if (fd >= 0)
        close(fd);
    return taken;
}

bool checked_fd_adopt(struct checked_fd *output, int fd)
{
    struct stat status;
    output->fd = descriptor_move_above_stdio(fd);
    if (output->fd < 0 || fstat(output->fd, &status) != 0)
        return false;
    output->device = status.st_dev;
    output->inode = status.st_ino;
    output->is_file = S_ISREG(status.st_mode);
    return true;
}

bool checked_fd_is_at(const struct checked_fd *output, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_dev == output->device &&
           status.st_ino == output->inode;
}

bool checked_fd_create(struct checked_fd *output)
{
    unlink(output->path);
    int fd = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return checked_fd_adopt(output,
                            fd >= 0 && descriptor_is_in_use(fd) ? descriptor_discard(fd) : fd);
}

static bool reopen_once(struct checked_fd *output, uint64_t offset)
{
    int fd = checked_fd_is_at(output, output->path) ? open(output->path, O_WRONLY | O_CLOEXEC) : -1;
    if (fd >= 0 && (descriptor_is_in_use(fd) || lseek(fd, (off_t)offset, SEEK_SET) < 0))
        fd = descriptor_discard(fd);
    return checked_fd_adopt(output, fd);
}

/* A host that is still closing its descriptors one by one may take the new one too. */
bool checked_fd_reopen(struct checked_fd *output, uint64_t offset)
{
    const struct checked_fd closed = *output;
    for (int tries = 0; tries < REOPEN_TRIES; tries++) {
        if (reopen_once(output, offset) && output->inode == closed.inode)
            return true;
        *output = closed;
    }
    output->fd = -1;
    return false;
}

bool checked_fd_is_ours(const struct checked_fd *output)
{
    struct stat status;
    return fstat(output->fd, &status) == 0 && status.st_dev == output->device &&
           status.st_ino == output->inode;
}

/* A write that blocks returns only when all is taken, which would hide a slow reader's progress. */
static ssize_t write_some(const struct checked_fd *output, const void *bytes, size_t size)
{
    if (!output->blocks)
        return write(output->fd, bytes, size < WRITE_STEP ? size : WRITE_STEP);
    ssize_t sent = send(output->fd, bytes, size < PIPE_BUF ? size : PIPE_BUF, MSG_DONTWAIT);
    return sent >= 0 || errno != ENOTSOCK
               ? sent
               : write(output->fd, bytes, size < PIPE_BUF ? size : PIPE_BUF);
}

ssize_t checked_fd_write(struct checked_fd *output, uint64_t offset, const void *bytes, size_t size)
{
    while (checked_fd_is_ours(output) ||
           (output->path && output->fd >= 0 && checked_fd_reopen(output, offset))) {
        ssize_t written = write_some(output, bytes, size);
        if (written < 0 && errno == EBADF && !checked_fd_is_ours(output))
            continue;
        if (written >= 0 || (errno != EAGAIN && errno != EINTR))
            return written;
        poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, RETRY_MS);
    }
    errno = EBADF;
    return -1;
}

bool checked_fd_has_room(struct checked_fd *output, uint64_t size)
{
    enum {
        LARGEST_ALLOWANCE = 256 << 10 /* others are filling the disk too */
    };
    if (size <= output->allowance) {
        output->allowance -= size;
        return true;
    }
    uint64_t usable = output->is_file && checked_fd_is_ours(output)
                          ? disk_room_at(output->fd).usable
                          : UINT64_MAX;
    uint64_t spare = usable > size ? (usable - size) / 2 : 0;
    output->allowance = spare < LARGEST_ALLOWANCE ? spare : LARGEST_ALLOWANCE;
    return usable >= size;
}

void checked_fd_abandon(struct checked_fd *output)
{
    if (checked_fd_is_ours(output))
        close(output->fd);
    output->fd = -1;
}

void checked_fd_close(struct checked_fd *output)
{
    checked_fd_abandon(output);
    pid_t command = output->command;
    output->command = 0;
    for (int waited = 0; command && waited < COMMAND_EXIT_WAIT_MS; waited += POLL_MS) {
        if (waitpid(command, NULL, WNOHANG) != 0)
            return;
        clock_sleep(POLL_MS * NS_PER_MS);
    }
}
