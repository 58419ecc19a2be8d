#define ZSTD_STATIC_LINKING_ONLY /* for a context that never allocates */
#include "profiler/writer.h"

#include "format/schema.h"
#include "profiler/clock.h"
#include "profiler/helper_thread.h"
#include "profiler/message.h"
#include "profiler/pool.h"
#include "profiler/settings.h"

#include <errno.h>
#include <stdlib.h>

#define FLUSH_INTERVAL_NS (500 * NS_PER_MS)

static struct {
    struct output *output;
    void (*on_failure)(void);
    pthread_t thread;
    ZSTD_CCtx *zstd;
    struct clock_pair clock;
    uint32_t sequence;
    bool failed;
    atomic_bool done;
    _Atomic uint64_t flushes_requested;
    _Atomic uint64_t flushes_done;
    uint8_t packed[CHUNK_PACKED_BOUND(BUFFER_LARGE)];
} writer;

static void write_bytes(const uint8_t *bytes, size_t size)
{
    while (size > 0 && !writer.failed) {
        ssize_t written = output_write(writer.output, bytes, size);
        pool_note_progress();
        if (written < 0) {
            message("cannot write to %s: %s. The log ends here and the program runs on; "
                    "choose another place with record's -o or output=",
                    writer.output->name, message_for_errno(errno));
            writer.failed = true;
            pool_close();
            writer.on_failure();
            return;
        }
        bytes += written;
        size -= (size_t)written;
    }
}

static void write_chunk(struct chunk chunk, const uint8_t *rows, const uint8_t *marks)
{
    chunk.sequence = writer.sequence++;
    chunk.written = writer.clock;
    chunk.lost_events = pool_lost_events();
    write_bytes(writer.packed, chunk_pack(&chunk, rows, marks, writer.zstd, writer.packed));
}

static void write_opening(void)
{
    uint8_t bytes[SCHEMA_MAX_SIZE];
    log_put_preamble(bytes);
    write_bytes(bytes, LOG_PREAMBLE_SIZE);
    write_chunk((struct chunk){.kind = CHUNK_SCHEMA, .rows_size = schema_encode(bytes)}, bytes,
                bytes);
}

/* Writes the part of BUFFER from what is already written up to FILL. */
static void write_piece(const struct buffer *buffer, uint64_t fill)
{
    const struct buffer_progress *progress = &buffer->progress;
    uint32_t rows_from = fill_rows(progress->written);
    uint32_t marks_from = fill_marks(progress->written);
    if (fill == progress->written)
        return;
    struct chunk chunk = {
        .kind = CHUNK_EVENTS,
        .epoch = buffer->origin.epoch,
        .thread = buffer->origin.thread,
        .position = buffer->origin.position + rows_from,
        .rows_size = fill_rows(fill) - rows_from,
        .marks_size = fill_marks(fill) - marks_from,
        .mark_lead = rows_from - progress->mark_offset,
        .mark_ticks = buffer->origin.ticks + progress->mark_ticks,
    };
    write_chunk(chunk, buffer->rows + rows_from, buffer->marks + marks_from);
}

static void write_and_recycle(struct buffer *queue)
{
    while (queue) {
        struct buffer *next = queue->next_queued;
        write_piece(queue, atomic_load_explicit(&queue->fill, memory_order_acquire));
        pool_recycle(queue);
        queue = next;
    }
}

static void note_due(struct buffer *buffer, enum lane lane)
{
    uint64_t fill = atomic_load_explicit(&buffer->fill, memory_order_acquire);
    if (fill != 0 && buffer->origin.lane == lane)
        buffer->progress.due = fill;
}

static void write_due(struct buffer *buffer, enum lane lane)
{
    struct buffer_progress *progress = &buffer->progress;
    if (progress->due == progress->written || buffer->origin.lane != lane)
        return;
    write_piece(buffer, progress->due);

    struct wire_input marks = {buffer->marks + fill_marks(progress->written),
                               buffer->marks + fill_marks(progress->due)};
    for (uint64_t bytes, ticks;
         wire_get_varint(&marks, &bytes) && wire_get_varint(&marks, &ticks);) {
        progress->mark_offset += bytes;
        progress->mark_ticks += ticks;
    }
    progress->written = progress->due;
}

/* Writes the queued buffers and, if FLUSH, the committed part of those still being filled.
 *
 * Whatever a row depends on was committed before it: its definitions, and its stream's earlier
 * buffers. So gathering in the reverse of the order of writing misses none of it. */
static void write_round(bool flush)
{
    if (flush)
        pool_each_taken(note_due, LANE_THREADS);
    struct buffer *from_threads = pool_take_queue(LANE_THREADS);
    bool with_shared = flush || from_threads;
    if (with_shared)
        pool_each_taken(note_due, LANE_SHARED);
    struct buffer *shared = pool_take_queue(LANE_SHARED);
    writer.clock = clock_read_pair();

    write_and_recycle(shared);
    if (with_shared)
        pool_each_taken(write_due, LANE_SHARED);
    write_and_recycle(from_threads);
    if (flush)
        pool_each_taken(write_due, LANE_THREADS);
}

static void *run_writer(void *unused)
{
    write_opening();
    uint64_t next_flush = writer.clock.ns + FLUSH_INTERVAL_NS;
    while (!pool_is_closed()) {
        pool_wait_for_work(settings.features & FEATURE_ALLOC ? writer.clock.ns + CLOCK_BEAT_NS
                                                             : next_flush);
        atomic_fetch_add_explicit(&clock_beat, 1, memory_order_relaxed);
        uint64_t requested = writer.flushes_requested;
        bool flush = requested > writer.flushes_done || clock_ns(CLOCK_MONOTONIC) >= next_flush;
        write_round(flush);
        if (!writer.failed)
            writer.flushes_done = requested;
        if (flush)
            next_flush = writer.clock.ns + FLUSH_INTERVAL_NS;
    }
    write_round(true);
    write_chunk((struct chunk){.kind = CHUNK_END}, writer.packed, writer.packed);
    atomic_store(&writer.done, true);
    return unused;
}

bool writer_start(struct output *output, void (*on_failure)(void))
{
    size_t size = ZSTD_estimateCCtxSize(CHUNK_ZSTD_LEVEL);
    void *workspace = malloc(size);
    writer.zstd = workspace ? ZSTD_initStaticCCtx(workspace, size) : NULL;
    writer.output = output;
    writer.on_failure = on_failure;
    writer.clock = clock_read_pair();
    int error =
        writer.zstd ? helper_thread_start(&writer.thread, "logprof-writer", run_writer) : ENOMEM;
    if (error) {
        message("cannot start the thread that writes %s: %s. The program runs unprofiled; "
                "raise its limits on threads and memory",
                output->name, message_for_errno(error));
        free(workspace);
    }
    return !error;
}

uint64_t writer_request_flush(void)
{
    uint64_t ticket = ++writer.flushes_requested;
    pool_wake_writer();
    return ticket;
}

bool writer_has_flushed(uint64_t ticket)
{
    return writer.flushes_done >= ticket;
}

void writer_finish(void)
{
    pool_close();
    while (!atomic_load(&writer.done)) {
        if (!pool_await_writer()) {
            message("%s took no data for %d s, so the log is incomplete; check what reads it",
                    writer.output->name, STALL_SECONDS);
            return;
        }
    }
    pthread_join(writer.thread, NULL);
    output_close(writer.output);
}
