#include "profiler/buffers/stale_tails.h"

#include "format/files/tail_file.h"
#include "format/tail.h"
#include "profiler/base/clock.h"
#include "profiler/base/helper_thread.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define READ_FLAGS (O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

/* A link that cannot be found may have been moved with its log, or lie in another container. */
#define ORPHAN_LIMIT_NS (3600 * NS_PER_SECOND)

#define SWEEP_PATIENCE_NS (500 * NS_PER_MS)

static sem_t sweep_done;

bool tail_is_held(const char *log_path)
{
    char path[PATH_MAX + sizeof TAIL_SUFFIX];
    char target[TAIL_MEMORY_PATH_SIZE];
    snprintf(path, sizeof path, "%s" TAIL_SUFFIX, log_path);
    int fd = tail_file_read_link(path, target) ? open(target, READ_FLAGS) : -1;
    if (fd < 0)
        return false;
    bool held = tail_file_is_locked(fd);
    close(fd);
    return held;
}

void stale_tail_remove(const char *path)
{
    char target[TAIL_MEMORY_PATH_SIZE];
    bool is_link = tail_file_read_link(path, target);
    int fd = open(is_link ? target : path, READ_FLAGS);
    uint64_t magic = 0;
    bool is_tail =
        is_link || (fd >= 0 && read(fd, &magic, sizeof magic) > 0 && is_tail_magic(magic));
    if (is_tail && !tail_file_is_locked(fd) && unlink(path) == 0 && is_link)
        unlink(target);
    if (fd >= 0)
        close(fd);
}

static bool is_memory_short(int fd)
{
    struct statfs memory;
    return fstatfs(fd, &memory) == 0 && memory.f_bavail < memory.f_blocks / 2;
}

static void settle_or_remove(int fd, const char *memory_path)
{
    union {
        struct tail_header header;
        char bytes[TAIL_ALIGNMENT + 1];
    } page = {0};
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        tail_file_is_locked(fd) || read(fd, page.bytes, TAIL_ALIGNMENT) < 0)
        return;
    page.bytes[TAIL_ALIGNMENT] = '\0';
    const char *link_path = page.bytes + TAIL_LINK_OFFSET;
    uint64_t alive_ns = page.header.checkpoints[page.header.checkpoint_count % 2].alive.ns;
    bool is_old =
        (uint64_t)status.st_mtime * NS_PER_SECOND + ORPHAN_LIMIT_NS < clock_ns(CLOCK_REALTIME) &&
        (!alive_ns || alive_ns + ORPHAN_LIMIT_NS < clock_ns(CLOCK_MONOTONIC));
    if (tail_file_links_to(link_path, memory_path))
        tail_file_move_to_disk(link_path);
    else if (is_old || is_memory_short(fd))
        unlink(memory_path);
}

static void sweep(void)
{
    DIR *folder = opendir(TAIL_MEMORY_FOLDER);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char path[sizeof TAIL_MEMORY_FOLDER + sizeof entry->d_name];
        snprintf(path, sizeof path, TAIL_MEMORY_FOLDER "/%s", entry->d_name);
        int fd = fnmatch(TAIL_MEMORY_PREFIX "????????????????" TAIL_SUFFIX, entry->d_name, 0) == 0
                     ? open(path, READ_FLAGS)
                     : -1;
        if (fd >= 0) {
            settle_or_remove(fd, path);
            close(fd);
        }
    }
    if (folder)
        closedir(folder);
    sem_post(&sweep_done);
}

/* The logs of other programs may lie on any volume, and this program must not hang with one. */
void stale_tails_sweep(void)
{
    static struct helper_thread sweeper = {.name = "logprof-sweep", .run = sweep};
    static bool has_swept;
    if (has_swept)
        return;
    has_swept = true;
    sem_init(&sweep_done, 0, 0);
    if (helper_thread_start(&sweeper) == 0)
        clock_wait(&sweep_done, clock_ns(CLOCK_MONOTONIC) + SWEEP_PATIENCE_NS);
}
