#include "profiler/log/tail.h"

#include "profiler/output.h"
#include "profiler/quiet_signals.h"
#include "profiler/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    ZFS_MAGIC = 0x2FC12FC1,
    SPARE_SPACE = 64 << 20,
};

static struct {
    struct output file;
    struct tail_header *header;
    _Atomic uint64_t size;
    atomic_bool exists;
} tail;

bool tail_exists(void)
{
    return tail.exists;
}

static bool has_spare_space(void)
{
    struct statfs disk;
    return fstatfs(tail.file.fd, &disk) == 0 &&
           (disk.f_blocks == 0 || disk.f_bavail * (uint64_t)disk.f_bsize > SPARE_SPACE);
}

/* A store to a page without disk space would raise SIGBUS. */
static void *map_reserved(size_t size)
{
    uint64_t offset = atomic_fetch_add(&tail.size, size);
    struct quiet_signals quiet = quiet_signals_begin();
    int error;
    while ((error = posix_fallocate(tail.file.fd, (off_t)offset, (off_t)size)) == EINTR)
        continue;
    quiet_signals_end(&quiet);
    void *memory =
        error ? MAP_FAILED
              : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, tail.file.fd, (off_t)offset);
    if (memory == MAP_FAILED) {
        atomic_compare_exchange_strong(&tail.size, &(uint64_t){offset + size}, offset);
        return NULL;
    }
    madvise(memory, size,
            MADV_RANDOM); /* reading ahead would bring in pages that may never be used */
    return memory;
}

void *tail_map(size_t size, bool sparingly)
{
    return tail.exists && output_is_ours(&tail.file) && (!sparingly || has_spare_space())
               ? map_reserved(size)
               : NULL;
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
    fcntl(tail.file.fd, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    tail.header = rewrites_in_place(tail.file.fd) ? map_reserved((size_t)getpagesize()) : NULL;
    if (!tail.header) {
        tail_remove();
        output_abandon(&tail.file);
        return false;
    }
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

/* The descriptor stays open, as another thread may be about to use it. */
void tail_remove(void)
{
    if (atomic_exchange(&tail.exists, false) && output_is_at(&tail.file, tail.file.name))
        unlink(tail.file.name);
}
