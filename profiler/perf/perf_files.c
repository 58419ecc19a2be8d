#include "profiler/perf/perf_files.h"

#include "profiler/base/checked_fd.h"
#include "profiler/base/clock.h"
#include "profiler/base/message.h"
#include "profiler/base/quiet_signals.h"
#include "profiler/core/tracking.h"
#include "profiler/perf/jitdump.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct perf_file {
    struct checked_fd output; /* its name is null until the file has been asked for */
    atomic_bool open;
    FILE *pending; /* the records of one event, which are written together */
    char *bytes;
    size_t byte_count;
};

static struct {
    pthread_mutex_t lock;
    struct perf_file dump;
    struct perf_file map;
    uint64_t last_number;
    size_t closing_size; /* that of the closing record, if the dump ends with one; else 0 */
} files = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* These files have predictable names in shared folders. O_EXCL follows no link and opens nothing
 * that exists; the only thing removed to make way is a plain file of our own user's. */
static int create_afresh(const char *path)
{
    struct stat old;
    if (lstat(path, &old) == 0 && S_ISREG(old.st_mode) && old.st_uid == geteuid())
        unlink(path);
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

static bool open_file(struct perf_file *file, const char *folder, const char *stem,
                      const char *ending)
{
    char *name;
    if (file->output.name ||
        asprintf(&name, "%s/%s-%d.%s", folder, stem, (int)getpid(), ending) < 0)
        return false;
    file->output.name = name;
    file->pending = open_memstream(&file->bytes, &file->byte_count);
    file->open = file->pending && checked_fd_adopt(&file->output, create_afresh(file->output.name));
    if (!file->open)
        message("cannot create %s: %s. The program runs on without it; %s", file->output.name,
                message_for_errno(errno),
                errno == EEXIST ? "remove what is there: a link, or another user's file"
                                : "check the folder");
    return file->open;
}

static void write_pending(struct perf_file *file)
{
    bool good = fflush(file->pending) == 0;
    struct quiet_signals quiet = quiet_signals_begin();
    for (size_t done = 0; good && done < file->byte_count;) {
        ssize_t written =
            checked_fd_write(&file->output, 0, file->bytes + done, file->byte_count - done);
        good = written > 0;
        done += (size_t)written;
    }
    quiet_signals_end(&quiet);
    if (!good) {
        message("cannot write to %s: %s. It ends here and the program runs on", file->output.name,
                message_for_errno(errno));
        file->open = false;
    }
    rewind(file->pending);
}

/* perf finds the dump by seeing it mapped as code. */
static void announce_dump(const struct checked_fd *dump)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (mmap(NULL, page, PROT_READ | PROT_EXEC, MAP_PRIVATE, dump->fd, 0) == MAP_FAILED)
        message("perf will not find %s, as it cannot be mapped as code: %s; give jitdump= a folder "
                "that is not mounted noexec",
                dump->name, message_for_errno(errno));
}

void perf_files_open(const struct options *options)
{
    if (!lock_if_tracking(&files.lock))
        return;
    const char *folder = options->jitdump_folder ? options->jitdump_folder : ".";
    if ((options->features & FEATURE_JITDUMP) && open_file(&files.dump, folder, "jit", "dump")) {
        jitdump_put_header(files.dump.pending);
        write_pending(&files.dump);
        announce_dump(&files.dump.output);
    }
    if (options->features & FEATURE_PERFMAP)
        open_file(&files.map, "/tmp", "perf", "map");
    pthread_mutex_unlock(&files.lock);
}

/* This may be called from exit() with the lock held. The closing record is optional, so it waits
 * only for a second. */
void perf_files_finish(bool for_good)
{
    struct timespec deadline = clock_timespec(clock_ns(CLOCK_REALTIME) + NS_PER_SECOND);
    if ((!files.dump.open && !files.map.open) ||
        pthread_mutex_timedlock(&files.lock, &deadline) != 0)
        return;
    if (files.dump.open && !files.closing_size) {
        jitdump_put_close(files.dump.pending);
        write_pending(&files.dump);
        files.closing_size = files.dump.byte_count;
    }
    if (for_good)
        files.dump.open = files.map.open = false;
    pthread_mutex_unlock(&files.lock);
}

/* Any record that follows a closing one is longer, and takes its place. */
static bool lock_for_writing(void)
{
    if ((!files.dump.open && !files.map.open) || !lock_if_tracking(&files.lock))
        return false;
    if (files.closing_size && checked_fd_is_ours(&files.dump.output))
        lseek(files.dump.output.fd, -(off_t)files.closing_size, SEEK_CUR);
    files.closing_size = 0;
    return true;
}

/* A control character in a name would end its line, or reach the terminal through perf. */
static void add_to_map(const char *name, const struct code_info *code)
{
    if (!files.map.open)
        return;
    fprintf(files.map.pending, "%" PRIxPTR " %zx ", (uintptr_t)code->start, code->size);
    for (const char *at = name; *at; at++)
        fputc((unsigned char)*at < ' ' || *at == 0x7F ? '?' : *at, files.map.pending);
    fputc('\n', files.map.pending);
    write_pending(&files.map);
}

uint64_t perf_files_load(const char *name, const struct code_info *code)
{
    if (!lock_for_writing())
        return 0;
    int host_errno = errno;
    uint64_t number = ++files.last_number;
    if (files.dump.open) {
        jitdump_put_load(files.dump.pending, name, code, number);
        write_pending(&files.dump);
    }
    add_to_map(name, code);
    errno = host_errno;
    pthread_mutex_unlock(&files.lock);
    return number;
}

void perf_files_move(const char *name, const struct code_info *code, const uint8_t *from,
                     uint64_t number)
{
    if (!lock_for_writing())
        return;
    if (files.dump.open) {
        jitdump_put_move(files.dump.pending, code, from, number);
        write_pending(&files.dump);
    }
    add_to_map(name, code);
    pthread_mutex_unlock(&files.lock);
}
