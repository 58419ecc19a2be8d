#define ZSTD_STATIC_LINKING_ONLY /* for a context that never allocates */
#include "profiler/log/log_file.h"

#include "format/schema.h"
#include "profiler/message.h"
#include "profiler/pool.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    ZSTD_CCtx *zstd;
    atomic_bool complained;
    uint8_t packed[CHUNK_PACKED_BOUND(BUFFER_LARGE)];
} files;

bool log_files_init(void)
{
    size_t size = ZSTD_estimateCCtxSize(CHUNK_ZSTD_LEVEL);
    void *workspace = malloc(size);
    files.zstd = workspace ? ZSTD_initStaticCCtx(workspace, size) : NULL;
    return files.zstd;
}

void log_complain(const char *name, const char *cause, const char *outcome)
{
    if (!atomic_exchange(&files.complained, true))
        message("cannot write to %s: %s. The program runs on, and %s; choose another place with "
                "record's -o or output=",
                name, cause, outcome);
}

bool log_file_is_mute(const struct log_file *file)
{
    return file->facts.failure &&
           (!file->output.path || file->output.fd < 0 || file->opening_size == 0);
}

static void fail(struct log_file *file, enum log_failure failure, const char *cause)
{
    file->facts.failure = failure;
    file->cause = cause;
    if (!file->is_draft)
        log_complain(file->output.name, cause,
                     !log_file_is_mute(file) ? "the log only counts the events that it lacks"
                     : file->is_piece        ? "only this piece of the log is lost"
                                             : "the log ends here");
}

static size_t pack_facts(struct log_file *file, uint8_t *out)
{
    uint8_t facts[FACTS_SIZE];
    file->facts.offered = file->facts.failure ? file->committed + file->lost_events : 0;
    facts_encode(&file->facts, facts);
    log_put_preamble(out);
    struct chunk chunk = {.kind = CHUNK_FACTS, .rows_size = FACTS_SIZE, .written = file->origin};
    return LOG_PREAMBLE_SIZE +
           chunk_pack(&chunk, facts, facts, files.zstd, out + LOG_PREAMBLE_SIZE);
}

static void rewrite_facts(struct log_file *file)
{
    uint8_t opening[LOG_PREAMBLE_SIZE + CHUNK_PACKED_BOUND(FACTS_SIZE)];
    if (file->output.path && file->opening_size > 0 && output_is_ours(&file->output) &&
        pwrite(file->output.fd, opening, pack_facts(file, opening), 0) < 0)
        output_abandon(&file->output);
}

/* A file that was deleted is closed, so that its space is given back. */
static void inspect(struct log_file *file)
{
    struct stat status;
    if (!file->output.path || file->output.fd < 0)
        return;
    if (!output_is_ours(&file->output) && !output_reopen(&file->output, file->size)) {
        fail(file, FAILURE_OTHER, "the program has closed it");
    } else if (fstat(file->output.fd, &status) == 0 && status.st_nlink == 0) {
        output_abandon(&file->output);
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
        ssize_t written = output_write(&file->output, file->size + done, bytes + done, size - done);
        int error = errno;
        pool_note_progress();
        if (written >= 0) {
            done += (size_t)written;
            continue;
        }
        if (file->output.path && output_is_ours(&file->output) &&
            ftruncate(file->output.fd, (off_t)file->size) != 0)
            output_abandon(&file->output);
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

static void write_chunk(struct log_file *file, struct chunk chunk, const uint8_t *rows,
                        const uint8_t *marks)
{
    enum {
        USUAL_COMPRESSION = 8
    };
    chunk.sequence = file->sequence++;
    chunk.lost_events = file->lost_events;
    if (file->facts.failure) {
        file->produced += CHUNK_HEADER_SIZE + chunk.rows_size / USUAL_COMPRESSION;
        pool_note_progress();
    } else {
        write_bytes(file, files.packed, chunk_pack(&chunk, rows, marks, files.zstd, files.packed));
    }
}

void log_file_begin(struct log_file *file)
{
    uint8_t schema[SCHEMA_MAX_SIZE];
    write_bytes(file, files.packed, pack_facts(file, files.packed));
    file->opening_size = file->size;
    file->sequence = 1;
    write_chunk(file,
                (struct chunk){.kind = CHUNK_SCHEMA,
                               .rows_size = schema_encode(schema),
                               .written = file->origin},
                schema, schema);
}

void log_file_write(struct log_file *file, struct chunk chunk, const uint8_t *rows,
                    const uint8_t *marks, uint32_t events)
{
    bool had_ended = file->ended;
    file->committed += events;
    inspect(file);
    if (had_ended && !file->facts.failure) {
        file->size -= CHUNK_HEADER_SIZE;
        file->sequence--;
        lseek(file->output.fd, (off_t)file->size, SEEK_SET);
    }
    write_chunk(file, chunk, rows, marks);
    if (had_ended)
        log_file_end(file, chunk.written);
}

void log_file_tend(struct log_file *file, bool force)
{
    inspect(file);
    if (force ||
        (file->facts.failure && file->facts.offered != file->committed + file->lost_events))
        rewrite_facts(file);
}

void log_file_end(struct log_file *file, struct clock_pair now)
{
    inspect(file);
    write_chunk(file, (struct chunk){.kind = CHUNK_END, .written = now}, files.packed,
                files.packed);
    file->ended = true;
    log_file_tend(file, false);
}
