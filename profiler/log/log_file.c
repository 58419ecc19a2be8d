#define ZSTD_STATIC_LINKING_ONLY /* for a context that never allocates */
#include "profiler/log/log_file.h"

#include "format/files/disk_room.h"
#include "format/schema.h"
#include "profiler/base/message.h"
#include "profiler/buffers/pool.h"
#include "profiler/buffers/tail.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    void *workspace; /* holds the next */
    ZSTD_CCtx *zstd;
    atomic_bool complained;
    bool is_noisy[256]; /* by the low bits of a stream's id; see pack_chunk() */
    uint8_t packed[CHUNK_PACKED_BOUND(BUFFER_LARGE)];
} files;

bool log_files_init(void)
{
    size_t size = ZSTD_estimateCCtxSize(CHUNK_ZSTD_LEVEL);
    files.workspace = malloc(size);
    files.zstd = files.workspace ? ZSTD_initStaticCCtx(files.workspace, size) : NULL;
    return files.zstd;
}

void log_files_release(void)
{
    free(files.workspace);
    files.workspace = files.zstd = NULL;
}

void log_forget_complaint(void)
{
    files.complained = false;
}

void log_complain(const char *name, const char *cause, const char *outcome)
{
    if (!atomic_exchange(&files.complained, true))
        message("cannot write to %s: %s. The program runs on, and %s; choose another place with "
                "-o or output=",
                name, cause, outcome);
}

bool log_file_cannot_count(const struct log_file *file)
{
    return file->facts.failure &&
           (!file->output.path || file->output.fd < 0 || file->opening_size == 0);
}

static const char *describe_outcome(const struct log_file *file)
{
    if (log_file_cannot_count(file))
        return file->is_piece ? "only this piece of the log is lost" : "the log ends here";
    return file->facts.failure == FAILURE_NO_SPACE
               ? "the log only counts the events that it lacks until there is room"
               : "the log only counts the events that it lacks";
}

static void fail(struct log_file *file, enum log_failure failure, const char *cause)
{
    file->facts.failure = failure;
    file->cause = cause;
    if (!file->is_draft)
        log_complain(file->output.name, cause, describe_outcome(file));
}

static size_t pack_facts(struct log_file *file, uint8_t *out)
{
    uint8_t facts[FACTS_SIZE];
    file->facts.expected_events = file->facts.failure ? file->committed + file->lost_events : 0;
    facts_encode(&file->facts, facts);
    log_put_preamble(out);
    struct chunk chunk = {.kind = CHUNK_FACTS, .rows_size = FACTS_SIZE, .written = file->origin};
    return LOG_PREAMBLE_SIZE + chunk_pack(&chunk, facts, facts, NULL, out + LOG_PREAMBLE_SIZE);
}

static void rewrite_facts(struct log_file *file)
{
    uint8_t opening[LOG_PREAMBLE_SIZE + CHUNK_PACKED_BOUND(FACTS_SIZE)];
    if (file->output.path && file->opening_size > 0 && checked_fd_is_ours(&file->output) &&
        pwrite(file->output.fd, opening, pack_facts(file, opening), 0) < 0)
        checked_fd_abandon(&file->output);
}

/* Notices if the file was closed, deleted or truncated. One that was deleted is closed, so that its
 * space is given back. */
static void inspect(struct log_file *file)
{
    struct stat status;
    if (!file->output.path || file->output.fd < 0)
        return;
    if (!checked_fd_is_ours(&file->output) && !checked_fd_reopen(&file->output, file->size)) {
        fail(file, FAILURE_OTHER, "the program has closed it");
    } else if (fstat(file->output.fd, &status) == 0 && status.st_nlink == 0) {
        checked_fd_abandon(&file->output);
        fail(file, FAILURE_OTHER, "it was deleted");
    } else if ((uint64_t)status.st_size < file->size) {
        file->size = (uint64_t)status.st_size;
        fail(file, FAILURE_TRUNCATED, "it was truncated");
        rewrite_facts(file);
    }
}

static void write_bytes(struct log_file *file, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0; done < size && !file->facts.failure;) {
        ssize_t written =
            checked_fd_write(&file->output, file->size + done, bytes + done, size - done);
        int error = errno;
        pool_note_progress();
        if (written >= 0) {
            done += (size_t)written;
            continue;
        }
        if (file->output.path && checked_fd_is_ours(&file->output) &&
            ftruncate(file->output.fd, (off_t)file->size) != 0)
            checked_fd_abandon(&file->output);
        fail(file,
             error == ENOSPC || error == EDQUOT ? FAILURE_NO_SPACE
             : error == EFBIG                   ? FAILURE_SIZE_LIMIT
                                                : FAILURE_OTHER,
             message_for_errno(error));
        rewrite_facts(file);
    }
    if (!file->facts.failure)
        file->produced = file->size += size;
}

static void require_room(struct log_file *file, size_t size)
{
    if (file->facts.failure || checked_fd_has_room(&file->output, size))
        return;
    fail(file, FAILURE_NO_SPACE, "its disk is nearly full");
    rewrite_facts(file);
}

/* Returns its size in files.packed, or 0 after a failure.
 *
 * The rows of requests are mostly random trace ids and times. On such noise the usual level takes
 * four times as long as a quick one, and saves only an eighth. So a stream gets the quick level
 * while its chunks keep more than three fifths of their size. */
static size_t pack_chunk(const struct log_file *file, struct chunk chunk, const uint8_t *rows,
                         const uint8_t *marks)
{
    chunk.sequence = file->sequence;
    chunk.lost_events = file->lost_events;
    if (file->facts.failure)
        return 0;
    const uint64_t telling_size = 2048;
    bool *is_noisy = &files.is_noisy[chunk.thread % ARRAY_LENGTH(files.is_noisy)];
    chunk.packs_quickly = *is_noisy && chunk.rows_size >= telling_size;
    size_t size = chunk_pack(&chunk, rows, marks, files.zstd, files.packed);
    if (chunk.rows_size >= telling_size)
        *is_noisy = chunk.stored_size > (chunk.rows_size + chunk.marks_size) * 3 / 5;
    return size;
}

static void write_packed(struct log_file *file, size_t size)
{
    write_bytes(file, files.packed, size);
    if (!file->facts.failure)
        file->sequence++;
}

/* The first opening is written even into the disk's reserve, or nothing could count what is lost.
 */
void log_file_begin(struct log_file *file)
{
    uint8_t schema[SCHEMA_MAX_SIZE];
    size_t schema_size = schema_encode(schema);
    if (file->is_draft)
        require_room(file, LOG_OPENING_SIZE + schema_size);
    write_bytes(file, files.packed, pack_facts(file, files.packed));
    file->opening_size = file->size;
    file->sequence = 1;
    struct chunk chunk = {.kind = CHUNK_SCHEMA, .rows_size = schema_size, .written = file->origin};
    write_packed(file, pack_chunk(file, chunk, schema, schema));
}

static void take_back_end(struct log_file *file)
{
    file->size -= CHUNK_HEADER_SIZE;
    file->sequence--;
    lseek(file->output.fd, (off_t)file->size, SEEK_SET);
}

bool log_file_write(struct log_file *file, struct chunk chunk, const uint8_t *rows,
                    const uint8_t *marks, uint32_t events)
{
    enum {
        USUAL_COMPRESSION = 8
    };
    inspect(file);
    if (file->ended && !file->facts.failure)
        take_back_end(file);
    size_t size = pack_chunk(file, chunk, rows, marks);
    bool is_sound = !file->facts.has_tail || !tail_was_truncated();
    if (is_sound) {
        file->committed += events;
        if (!file->facts.failure)
            file->last_chunk_size = size;
        require_room(file, size);
        write_packed(file, size);
    }
    if (is_sound && file->facts.failure) {
        file->unwritten += events;
        file->produced += CHUNK_HEADER_SIZE + chunk.rows_size / USUAL_COMPRESSION;
        pool_note_progress();
    }
    if (file->ended)
        log_file_end(file, chunk.written, NULL);
    return is_sound;
}

void log_file_refresh(struct log_file *file, bool force)
{
    file->output.allowance = 0;
    inspect(file);
    if (force ||
        (file->facts.failure && file->facts.expected_events != file->committed + file->lost_events))
        rewrite_facts(file);
}

void log_file_end(struct log_file *file, struct clock_pair now, const struct ending *ending)
{
    uint8_t payload[ENDING_SIZE] = {0};
    if (ending)
        ending_encode(*ending, payload);
    struct chunk chunk = {.kind = CHUNK_END, .rows_size = ending ? ENDING_SIZE : 0, .written = now};
    inspect(file);
    write_packed(file, pack_chunk(file, chunk, payload, payload));
    file->ended = true;
    log_file_refresh(file, false);
}

bool log_file_can_resume(const struct log_file *file)
{
    bool has_schema = file->sequence >= 2; /* it follows the facts, which are the first chunk */
    if (file->facts.failure != FAILURE_NO_SPACE || log_file_cannot_count(file) || !has_schema ||
        !checked_fd_is_ours(&file->output))
        return false;
    struct disk_room room = disk_room_at(file->output.fd);
    return room.usable > file->last_chunk_size + room.reserve / 2;
}

uint64_t log_file_resume(struct log_file *file)
{
    uint64_t missed = file->unwritten;
    file->facts.failure = FAILURE_NONE;
    file->committed -= missed;
    file->unwritten = 0;
    file->produced = file->size;
    lseek(file->output.fd, (off_t)file->size, SEEK_SET);
    return missed;
}
