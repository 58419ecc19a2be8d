#include "profiler/buffers/tail.h"

#include "format/files/tail_file.h"
#include "profiler/base/checked_fd.h"
#include "profiler/base/clock.h"
#include "profiler/base/memory.h"
#include "profiler/base/quiet_signals.h"
#include "profiler/base/signal_chain.h"
#include "profiler/buffers/stale_tails.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The file is mapped once, at its largest, and grows into that. */
enum {
    TAIL_LIMIT = 128 << 20
};

static struct {
    struct checked_fd file;
    char memory_path[TAIL_MEMORY_PATH_SIZE];
    char *link_path;
    void *lock_holder;                    /* see take_lock() */
    _Atomic(struct tail_header *) header; /* the start of the mapping, or null */
    _Atomic uint64_t claimed;             /* bytes that are handed out, or about to be */
    _Atomic uint64_t size;                /* that the file has at least, unless it was truncated */
    atomic_bool exists;
    atomic_bool is_detaching;
    atomic_bool is_detached;
    bool handles_bus_errors; /* from the first tail file on, for good */
    struct sigaction earlier_bus_action;
} tail = {.file = {.name = tail.memory_path, .fd = -1}};

bool tail_exists(void)
{
    return tail.exists && !tail.is_detaching;
}

/* Puts ordinary memory in the file's place. Safe in a signal handler. */
static void detach_from_file(void)
{
    if (atomic_exchange(&tail.is_detaching, true))
        return;
    memory_replace_with_zeros(tail.header, TAIL_LIMIT);
    tail.is_detached = true;
}

/* A thread that touches a page that was cut off comes here, and then tries again. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
    uintptr_t start = (uintptr_t)tail.header;
    bool is_fault = info->si_code > 0;
    if (!is_fault || !start || (uintptr_t)info->si_addr - start >= TAIL_LIMIT) {
        signal_chain_pass_on(&tail.earlier_bus_action, number, info, context);
        return;
    }
    int host_errno = errno;
    detach_from_file();
    errno = host_errno;
}

/* The rest of a page that was cut reads as zeros, with no signal. So does all of a file that has
 * grown again. */
static void detach_if_truncated(void)
{
    uint64_t size = tail.size;
    struct stat status;
    if (tail.header->magic != TAIL_MAGIC ||
        (stat(tail.memory_path, &status) == 0 && (uint64_t)status.st_size < size))
        detach_from_file();
}

static void await_detaching(void)
{
    while (tail.is_detaching && !tail.is_detached)
        clock_sleep(NS_PER_MS);
}

bool tail_was_truncated(void)
{
    if (tail_exists())
        detach_if_truncated();
    await_detaching();
    return tail.is_detached;
}

/* A quarter of the file system is left to others, or half of it if SPARINGLY. */
static bool has_room(int fd, size_t size, bool sparingly)
{
    struct statfs memory;
    if (fstatfs(fd, &memory) != 0 || memory.f_type != TMPFS_MAGIC)
        return false;
    bool is_unlimited = memory.f_blocks == 0;
    uint64_t reserve = memory.f_blocks / (sparingly ? 2 : 4);
    return is_unlimited || memory.f_bavail >= size / (size_t)memory.f_bsize + reserve;
}

static bool open_again(struct checked_fd *copy)
{
    *copy = (struct checked_fd){.fd = -1};
    if (!checked_fd_adopt(copy, open(tail.memory_path, O_RDWR | O_CLOEXEC | O_NOFOLLOW)))
        return false;
    if (copy->device == tail.file.device && copy->inode == tail.file.inode)
        return true;
    checked_fd_abandon(copy);
    return false;
}

/* The lock belongs to an open file that only a mapping keeps. So the host cannot close it, and no
 * child inherits it. */
static bool take_lock(void)
{
    size_t size = (size_t)getpagesize();
    struct checked_fd lock;
    void *holder =
        open_again(&lock) && fcntl(lock.fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0
            ? mmap(NULL, size, PROT_NONE, MAP_SHARED, lock.fd, 0)
            : MAP_FAILED;
    if (holder != MAP_FAILED) {
        madvise(holder, size, MADV_DONTFORK);
        tail.lock_holder = holder;
    }
    checked_fd_abandon(&lock);
    return holder != MAP_FAILED;
}

static void raise_to(_Atomic uint64_t *number, uint64_t least)
{
    uint64_t seen = *number;
    while (seen < least && !atomic_compare_exchange_weak(number, &seen, least))
        continue;
}

/* A store to a page for which the file system has no room would raise SIGBUS. */
static void *reserve(int fd, size_t size)
{
    uint64_t offset = atomic_fetch_add(&tail.claimed, size);
    int error = offset + size > TAIL_LIMIT ? EFBIG : EINTR;
    struct quiet_signals quiet = quiet_signals_begin();
    while (error == EINTR)
        error = posix_fallocate(fd, (off_t)offset, (off_t)size);
    quiet_signals_end(&quiet);
    if (error) {
        atomic_compare_exchange_strong(&tail.claimed, &(uint64_t){offset + size}, offset);
        return NULL;
    }
    raise_to(&tail.size, offset + size);
    raise_to(&tail.header->size, offset + size);
    return (uint8_t *)tail.header + offset;
}

void *tail_map(size_t size, bool sparingly)
{
    struct checked_fd copy = {.fd = -1}; /* for when the host has closed every descriptor */
    if (tail_exists())
        detach_if_truncated(); /* growing it would hide that */
    if (!tail_exists() || (!checked_fd_is_ours(&tail.file) && !open_again(&copy)))
        return NULL;
    int fd = copy.fd >= 0 ? copy.fd : tail.file.fd;
    void *memory = has_room(fd, size, sparingly) ? reserve(fd, size) : NULL;
    checked_fd_abandon(&copy);
    return memory;
}

static bool map_header(uint64_t run, bool is_sampling)
{
    size_t size = (size_t)getpagesize();
    void *memory = has_room(tail.file.fd, size, false)
                       ? mmap(NULL, TAIL_LIMIT, PROT_READ | PROT_WRITE, MAP_SHARED, tail.file.fd, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED)
        return false;
    madvise(memory, TAIL_LIMIT, MADV_DONTDUMP);
    tail.header = memory;
    if (!reserve(tail.file.fd, size))
        return false;
    tail.header->run = run;
    tail.header->is_sampling = is_sampling;
    tail.header->magic = TAIL_MAGIC;
    if (strlen(tail.link_path) < TAIL_ALIGNMENT - TAIL_LINK_OFFSET)
        memcpy((char *)memory + TAIL_LINK_OFFSET, tail.link_path, strlen(tail.link_path) + 1);
    return true;
}

static bool handle_bus_errors(void)
{
    if (!tail.handles_bus_errors)
        tail.handles_bus_errors =
            signal_chain_install(SIGBUS, on_bus_error, NULL, &tail.earlier_bus_action);
    return tail.handles_bus_errors;
}

bool tail_create(const char *log_path, uint64_t run, bool is_sampling)
{
    if (asprintf(&tail.link_path, "%s" TAIL_SUFFIX, log_path) < 0) {
        tail.link_path = NULL;
        return false;
    }
    stale_tail_remove(tail.link_path);
    stale_tails_sweep();
    snprintf(tail.memory_path, sizeof tail.memory_path,
             TAIL_MEMORY_FOLDER "/" TAIL_MEMORY_PREFIX "%016" PRIx64 TAIL_SUFFIX, run);
    if (!checked_fd_adopt(&tail.file, open(tail.memory_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                                           S_IRUSR | S_IWUSR)))
        return false;
    tail.exists = take_lock() && map_header(run, is_sampling) && handle_bus_errors() &&
                  symlink(tail.memory_path, tail.link_path) == 0;
    if (!tail.exists) {
        unlink(tail.memory_path);
        checked_fd_abandon(&tail.file);
    }
    return tail.exists;
}

void tail_note_buffer(void)
{
    tail.header->buffer_count++;
}

void tail_note_partial(void)
{
    if (tail.exists)
        tail.header->is_partial = UINT64_MAX;
}

void tail_note_checkpoint(struct tail_checkpoint checkpoint)
{
    if (!tail.exists)
        return;
    uint64_t count = tail.header->checkpoint_count + 1;
    tail.header->checkpoints[count % 2] = checkpoint;
    tail.header->checkpoint_checks[count % 2] = tail_check_checkpoint(&checkpoint, count);
    tail.header->checkpoint_count = count;
}

void tail_note_written(uint64_t piece, uint32_t chunks)
{
    if (tail.exists)
        tail.header->written[piece % 2] = piece << 32 | chunks;
}

/* The descriptor stays open, as another thread may be about to use it. */
void tail_remove(void)
{
    if (!atomic_exchange(&tail.exists, false))
        return;
    if (tail_file_links_to(tail.link_path, tail.memory_path))
        unlink(tail.link_path);
    unlink(tail.memory_path);
}

/* The buffers lie in the same mapping, and the pool unmaps each of them. */
static void unmap_all_but_buffers(void)
{
    detach_from_file();
    await_detaching();
    uint8_t *start = (uint8_t *)atomic_exchange(&tail.header, NULL);
    size_t header_size = (size_t)getpagesize();
    size_t used = tail.size > header_size ? (size_t)tail.size : header_size;
    munmap(start, header_size);
    if (used < TAIL_LIMIT)
        munmap(start + used, TAIL_LIMIT - used);
}

void tail_release(void)
{
    tail_remove();
    if (tail.header)
        unmap_all_but_buffers();
    if (tail.lock_holder)
        munmap(tail.lock_holder, (size_t)getpagesize());
    checked_fd_abandon(&tail.file);
    free(tail.link_path);
    tail.link_path = tail.lock_holder = NULL;
    tail.claimed = tail.size = 0;
    tail.is_detaching = tail.is_detached = false;
}
