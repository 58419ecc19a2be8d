#include "profiler/log/named_file.h"

#include "format/files/log_kind.h"
#include "profiler/base/checked_fd.h"
#include "profiler/base/clock.h"
#include "profiler/log/earlier_logs.h"
#include "profiler/options/settings.h"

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

/* Such processes share the descriptor's flock() too, but not this kind of lock. It is on a byte
 * that no file has. */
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

/* A file that others could open may still be open, so a new one is safer than a new mode. Some file
 * systems give every file an owner and a mode of their own, so that is tried only once. */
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
                             enum file_naming naming, bool is_new)
{
    enum log_kind own_kind = settings.features & FEATURE_STOCK ? LOG_KIND_MLPD : LOG_KIND_LOGPROF;
    bool is_empty = status->st_size == 0;
    if (!is_empty && naming == NAMED_BY_PROCESS && !options_rotate(&settings))
        return refuse(EWOULDBLOCK);
    if (!is_empty && log_kind_at(path) != own_kind)
        return refuse(EEXIST);
    if (!is_empty && own_kind == LOG_KIND_LOGPROF) {
        struct earlier_log log = earlier_log_inspect(path);
        if (earlier_log_is_kept(log))
            return naming != NAMED_DESCRIPTOR && earlier_log_move_aside(path, log)
                       ? FILE_IS_GONE
                       : refuse(EALREADY);
    }
    return empty_privately(fd, status, path, naming != NAMED_DESCRIPTOR, is_new && is_empty);
}

static enum verdict judge(int fd, const char *name, enum file_naming naming, bool is_new)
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
    struct output opened = {.device = status.st_dev, .inode = status.st_ino};
    if (fstat(fd, &status) != 0 || !output_is_at(&opened, name))
        return FILE_IS_GONE;
    char *path = realpath(name, NULL);
    enum verdict verdict = make_way(fd, &status, path ? path : name, naming, is_new);
    free(path);
    return verdict;
}

int named_file_open(const char *path, enum file_naming naming)
{
    for (int tries = 0; tries < TRIES; tries++) {
        bool is_new = access(path, F_OK) != 0;
        int fd = open_patiently(path);
        enum verdict verdict = fd >= 0 ? judge(fd, path, naming, is_new) : FILE_IS_READY;
        if (verdict == FILE_IS_READY)
            return fd;
        descriptor_discard(fd);
        if (verdict == FILE_IS_REFUSED)
            return -1;
    }
    errno = EWOULDBLOCK;
    return -1;
}
