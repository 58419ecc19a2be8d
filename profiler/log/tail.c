#include "profiler/log/tail.h"

#include "profiler/output.h"
#include "profiler/quiet_signals.h"
#include "profiler/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    ZFS_MAGIC = 0x2FC12FC1,
    SPARE_SPACE = 64 << 20,
    LOG_SHARE = 4, /* with less than that, the log is left this many times the tail's size */
};

static struct {
    struct output file;
    struct output lock; /* open only where a mapping cannot hold the lock */
    bool needs_lock_open;
    struct tail_header *header;
    _Atomic uint64_t size;
    atomic_bool exists;
} tail = {.lock.fd = -1};

bool tail_exists(void)
{
    return tail.exists;
}

static bool has_room(int fd, size_t size, bool sparingly)
{
    struct statfs disk;
    if (fstatfs(fd, &disk) != 0)
        return !sparingly;
    uint64_t room = disk.f_bavail * (uint64_t)disk.f_bsize;
    return disk.f_blocks == 0 || room > SPARE_SPACE ||
           (!sparingly && room > size + LOG_SHARE * (tail.size + size));
}

static bool open_again(struct output *copy)
{
    *copy = (struct output){.fd = -1};
    if (!output_is_at(&tail.file, tail.file.name) ||
        !output_adopt(copy, open(tail.file.name, O_RDWR | O_CLOEXEC)))
        return false;
    if (copy->device == tail.file.device && copy->inode == tail.file.inode)
        return true;
    output_abandon(copy);
    return false;
}

static bool is_locked(int fd)
{
    struct flock lock = {.l_type = F_RDLCK};
    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool tail_is_held(const char *log_path)
{
    char path[PATH_MAX + sizeof TAIL_SUFFIX];
    snprintf(path, sizeof path, "%s" TAIL_SUFFIX, log_path);
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return false;
    bool held = is_locked(fd);
    close(fd);
    return held;
}

static bool open_and_lock(void)
{
    return open_again(&tail.lock) &&
           fcntl(tail.lock.fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
}

/* The lock belongs to an open file that only a mapping keeps. So the host cannot close it, and no
 * child inherits it. That fails on a stacked file system, which maps the file beneath. */
static void take_lock(void)
{
    size_t size = (size_t)getpagesize();
    if (!open_and_lock()) {
        output_abandon(&tail.lock);
        fcntl(tail.file.fd, F_SETLK, &(struct flock){.l_type = F_WRLCK});
        return;
    }
    void *holder = mmap(NULL, size, PROT_NONE, MAP_SHARED, tail.lock.fd, 0);
    if (holder != MAP_FAILED)
        madvise(holder, size, MADV_DONTFORK);
    output_abandon(&tail.lock);
    tail.needs_lock_open = !is_locked(tail.file.fd);
    tail_keep_lock();
}

void tail_keep_lock(void)
{
    if (tail.exists && tail.needs_lock_open && !output_is_ours(&tail.lock) && !open_and_lock())
        output_abandon(&tail.lock);
}

void tail_abandon(void)
{
    output_abandon(&tail.lock);
}

static void note_size(uint64_t size)
{
    uint64_t noted = tail.header->size;
    while (noted < size && !atomic_compare_exchange_weak(&tail.header->size, &noted, size))
        continue;
}

/* A store to a page without disk space would raise SIGBUS. */
static void *map_reserved(int fd, size_t size)
{
    uint64_t offset = atomic_fetch_add(&tail.size, size);
    struct quiet_signals quiet = quiet_signals_begin();
    int error;
    while ((error = posix_fallocate(fd, (off_t)offset, (off_t)size)) == EINTR)
        continue;
    quiet_signals_end(&quiet);
    void *memory = error ? MAP_FAILED
                         : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    if (memory == MAP_FAILED) {
        atomic_compare_exchange_strong(&tail.size, &(uint64_t){offset + size}, offset);
        return NULL;
    }
    madvise(memory, size,
            MADV_RANDOM); /* reading ahead would bring in pages that may never be used */
    if (tail.header)
        note_size(offset + size);
    return memory;
}

void *tail_map(size_t size, bool sparingly)
{
    struct output copy = {.fd = -1}; /* for when the host has closed every descriptor */
    if (!tail.exists || (!output_is_ours(&tail.file) && !open_again(&copy)))
        return NULL;
    int fd = copy.fd >= 0 ? copy.fd : tail.file.fd;
    void *memory = has_room(fd, size, sparingly) ? map_reserved(fd, size) : NULL;
    output_abandon(&copy);
    return memory;
}

/* Only what an earlier run left is removed to make way. */
static void remove_if_tail(const char *path)
{
    uint64_t magic = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return;
    if (read(fd, &magic, sizeof magic) >= 0 &&
        (magic == TAIL_MAGIC || magic == __builtin_bswap64(TAIL_MAGIC) ||
         (magic == 0 && lseek(fd, 0, SEEK_END) == 0)))
        unlink(path);
    close(fd);
}

/* Where every change takes new blocks, reserving them once is no protection. Btrfs can be told not
 * to. */
static bool rewrites_in_place(int fd)
{
    struct statfs disk;
    if (fstatfs(fd, &disk) != 0 || disk.f_type == ZFS_MAGIC)
        return false;
    return (uint32_t)disk.f_type != BTRFS_SUPER_MAGIC ||
           ioctl(fd, FS_IOC_SETFLAGS, &(int){FS_NOCOW_FL}) == 0;
}

bool tail_create(const char *log_path, uint64_t run)
{
    if (asprintf(&tail.file.name, "%s" TAIL_SUFFIX, log_path) < 0)
        return false;
    remove_if_tail(tail.file.name);
    if (!output_adopt(&tail.file, open(tail.file.name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                                       S_IRUSR | S_IWUSR)))
        return false;
    tail.exists = true;
    tail.header =
        rewrites_in_place(tail.file.fd) ? map_reserved(tail.file.fd, (size_t)getpagesize()) : NULL;
    if (!tail.header) {
        tail_remove();
        output_abandon(&tail.file);
        return false;
    }
    take_lock();
    tail.header->run = run;
    tail.header->is_sampling = settings.sample_hertz || settings.wall_sample_hertz;
    tail.header->magic = TAIL_MAGIC;
    return true;
}

void tail_note_partial(void)
{
    if (tail.header)
        tail.header->is_partial = true;
}

void tail_note_moment(struct tail_moment moment)
{
    if (!tail.header)
        return;
    tail.header->moments[(tail.header->moment_count + 1) % 2] = moment;
    tail.header->moment_count++;
}

void tail_note_written(uint64_t piece, uint32_t chunks)
{
    if (tail.header)
        tail.header->written[piece % 2] = piece << 32 | chunks;
}

/* The descriptor stays open, as another thread may be about to use it. */
void tail_remove(void)
{
    if (atomic_exchange(&tail.exists, false) && output_is_at(&tail.file, tail.file.name))
        unlink(tail.file.name);
}
