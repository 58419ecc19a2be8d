#include "profiler/log/named_file.h"

#include "format/files/log_kind.h"
#include "profiler/base/checked_fd.h"
#include "profiler/base/clock.h"
#include "profiler/log/earlier_logs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    POLL_MS = 2,
    FIFO_READER_WAIT_MS = 3000,
    TRIES = 5,
    PRIVATE = S_IRUSR | S_IWUSR,
};

enum verdict {
    FILE_IS_READY,
    FILE_IS_GONE, /* the name is to be opened again */
    FILE_IS_REFUSED,
};

/* Processes that share a descriptor also share its flock(), so this takes a record lock, which
 * belongs to one process. The lock is on a byte that no file has. */
bool shared_descriptor_claim(int fd)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = INT64_MAX - 1, .l_len = 1};
    if (fcntl(fd, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES))
        return true;
    errno = EWOULDBLOCK;
    return false;
}

/* Without O_NONBLOCK a FIFO that never gets a reader would hang the host. */
static int open_patiently(const char *path)
{
    for (int waited = 0;; waited += POLL_MS) {
        int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, PRIVATE);
        if (fd >= 0 || errno != ENXIO || waited > FIFO_READER_WAIT_MS)
            return fd;
        clock_sleep(POLL_MS * NS_PER_MS);
    }
}

static enum verdict refuse(int error)
{
    errno = error;
    return FILE_IS_REFUSED;
}

/* Someone else may already have a readable file open, so replacing it is safer than changing its
 * mode. Some file systems force an owner and a mode on every file, so a file that IS_NEW is kept.
 */
static enum verdict empty_privately(int fd, const struct stat *status, const char *path,
                                    bool may_remove, bool is_new)
{
    bool is_own = status->st_uid == geteuid();
    bool is_private = is_own && !(status->st_mode & (S_IRWXG | S_IRWXO)) && status->st_nlink == 1;
    if (!is_private && !is_new && may_remove && unlink(path) == 0)
        return FILE_IS_GONE;
    if (!is_own && !is_new && fchown(fd, geteuid(), (gid_t)-1) != 0)
        return refuse(EOWNERDEAD);
    if (!is_private)
        fchmod(fd, PRIVATE);
    return status->st_size == 0 || ftruncate(fd, 0) == 0 ? FILE_IS_READY : FILE_IS_REFUSED;
}

/* FD is open on the regular file at PATH, and has its lock. */
static enum verdict make_way(int fd, const struct stat *status, const char *path,
                             struct file_request request, bool is_new)
{
    bool is_empty = status->st_size == 0;
    if (!is_empty && request.naming == NAMED_BY_PROCESS && !request.rotates)
        return refuse(EWOULDBLOCK);
    if (!is_empty && log_kind_at(path) != request.kind)
        return refuse(EEXIST);
    if (!is_empty && request.kind == LOG_KIND_LOGPROF) {
        struct earlier_log log = earlier_log_inspect(path);
        if (earlier_log_is_kept(log, request.rotates))
            return request.naming != NAMED_DESCRIPTOR &&
                           earlier_log_move_aside(path, log, request.rotates)
                       ? FILE_IS_GONE
                       : refuse(EALREADY);
    }
    return empty_privately(fd, status, path, request.naming != NAMED_DESCRIPTOR,
                           is_new && is_empty);
}

static enum verdict prepare(int fd, const char *name, struct file_request request, bool is_new)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return FILE_IS_REFUSED;
    if (S_ISFIFO(status.st_mode))
        return descriptor_is_in_use(fd) || !shared_descriptor_claim(fd) ? FILE_IS_REFUSED
                                                                        : FILE_IS_READY;
    if (!S_ISREG(status.st_mode))
        return FILE_IS_READY;
    if (descriptor_is_in_use(fd))
        return FILE_IS_REFUSED;

    /* Another process may have written to it, or moved it aside, before we had the lock. */
    struct checked_fd opened = {.device = status.st_dev, .inode = status.st_ino};
    if (fstat(fd, &status) != 0 || !checked_fd_is_at(&opened, name))
        return FILE_IS_GONE;
    char *path = realpath(name, NULL);
    enum verdict verdict = make_way(fd, &status, path ? path : name, request, is_new);
    free(path);
    return verdict;
}

int named_file_open(const char *path, struct file_request request)
{
    for (int tries = 0; tries < TRIES; tries++) {
        bool is_new = access(path, F_OK) != 0;
        int fd = open_patiently(path);
        enum verdict verdict = fd >= 0 ? prepare(fd, path, request, is_new) : FILE_IS_READY;
        if (verdict == FILE_IS_READY)
            return fd;
        descriptor_discard(fd);
        if (verdict == FILE_IS_REFUSED)
            return -1;
    }
    errno = EWOULDBLOCK;
    return -1;
}
