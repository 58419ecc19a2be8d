#include "profiler/log/writer.h"

#include "profiler/base/clock.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/message.h"
#include "profiler/base/process.h"
#include "profiler/buffers/pool.h"
#include "profiler/buffers/tail.h"
#include "profiler/log/log_file.h"
#include "profiler/log/pieces.h"

#include <errno.h>
#include <unistd.h>

#define FLUSH_INTERVAL_NS ((LOG_LAG_MS - 10) * NS_PER_MS) /* the rest is for the writing itself */

static void run_writer(void);

static struct {
    struct helper_thread thread;
    const char *name;
    const struct log_sink *sink;
    struct writer_hooks hooks;
    _Atomic pid_t tid;
    bool writes_file;
    bool advances_coarse_tick;
    struct ending ending; /* set before is_ending */
    atomic_bool is_ending;
    struct clock_pair clock;
    _Atomic uint64_t flushes_requested;
    _Atomic uint64_t flushes_done;
} writer = {.thread = {.name = "logprof-writer", .run = run_writer}};

/* Writes the part of BUFFER from what is already written up to FILL. */
static void write_up_to(const struct buffer *buffer, uint64_t fill)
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
    writer.sink->write(chunk, buffer->rows + rows_from, buffer->marks + marks_from,
                       fill_events(fill) - fill_events(progress->written));
}

static void write_and_recycle(struct buffer *queue)
{
    while (queue) {
        struct buffer *next = queue->next_queued;
        write_up_to(queue, atomic_load_explicit(&queue->fill, memory_order_acquire));
        pool_recycle(queue);
        queue = next;
    }
}

static void note_due(struct buffer *buffer, enum lane lane)
{
    uint64_t fill = atomic_load_explicit(&buffer->fill, memory_order_acquire);
    if (fill != 0 && lane_of(&buffer->origin) == lane)
        buffer->progress.due = fill;
}

static void write_due(struct buffer *buffer, enum lane lane)
{
    struct buffer_progress *progress = &buffer->progress;
    if (progress->due == progress->written || lane_of(&buffer->origin) != lane)
        return;
    write_up_to(buffer, progress->due);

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
    writer.sink->begin_round(writer.clock);

    write_and_recycle(shared);
    if (with_shared)
        pool_each_taken(write_due, LANE_SHARED);
    write_and_recycle(from_threads);
    if (flush)
        pool_each_taken(write_due, LANE_THREADS);
}

/* The first rounds come sooner. Each notes the time in the tail file, from which the decoder learns
 * the clock's rate, however early the process is killed. */
static uint64_t next_wake(uint64_t started_ns, uint64_t next_flush)
{
    uint64_t interval = writer.advances_coarse_tick ? COARSE_TICK_NS : FLUSH_INTERVAL_NS;
    uint64_t early = 3 * (writer.clock.ns - started_ns) + NS_PER_MS;
    uint64_t wake = writer.clock.ns + (early < interval ? early : interval);
    return wake < next_flush ? wake : next_flush;
}

static void run_writer(void)
{
    writer.tid = gettid();
    uint64_t started_ns = writer.clock.ns;
    uint64_t next_flush = started_ns + FLUSH_INTERVAL_NS;
    while (!pool_is_closed()) {
        pool_wait_for_work(next_wake(started_ns, next_flush));
        atomic_fetch_add_explicit(&coarse_tick, 1, memory_order_relaxed);
        uint64_t requested = writer.flushes_requested;
        bool flush = requested > writer.flushes_done || clock_ns(CLOCK_MONOTONIC) >= next_flush;
        write_round(flush);
        if (flush)
            next_flush = writer.clock.ns + FLUSH_INTERVAL_NS;
        if (writer.sink->end_round(flush)) {
            writer.flushes_done = requested;
        } else {
            pool_close();
            writer.hooks.on_failure();
        }
        if (pieces_want_epoch())
            writer.hooks.on_epoch_wanted();
        if (pool_has_outrun_disk())
            log_complain(
                writer.name, "its disk took no data for too long",
                "the events that did not fit in memory meanwhile were dropped and counted");
    }
    write_round(true);
    writer.sink->end(writer.is_ending ? writer.ending : (struct ending){0});
    /* After a stall, nobody else is left to give a reader its end of file. */
    writer.sink->abandon();
}

static void tell_of_stall(void)
{
    log_complain(
        writer.name, "it has taken no data for 3 s",
        pool_is_closed()
            ? "the log lacks its last events, and their count"
            : "events are dropped, and counted only if it takes data again before the exit");
}

/* While buffers are queued, the writer has nothing else to wait for. The reader of a pipe is
 * another matter: the user has chosen it, and it may need every event. */
static bool is_held_by_disk(void)
{
    return writer.writes_file && process_thread_is_blocked(writer.tid);
}

bool writer_start(const struct log_sink *sink, const struct checked_fd *output,
                  const struct options *options, struct writer_hooks hooks, struct failure *failure)
{
    writer.name = output->name;
    writer.sink = sink;
    writer.hooks = hooks;
    writer.clock = clock_read_pair();
    writer.writes_file = output->is_file;
    writer.advances_coarse_tick =
        (options->features & FEATURE_ALLOC) && !(options->features & FEATURE_OBJECT_ADDRESSES);
    writer.is_ending = false;
    log_forget_complaint();
    pool_open((struct pool_hooks){tell_of_stall, is_held_by_disk});
    int error = sink->start(output, options) ? helper_thread_start(&writer.thread) : ENOMEM;
    if (!error)
        return true;
    pool_close();
    tail_remove();
    sink->close();
    return FAIL(failure,
                "cannot start the thread that writes %s: %s. The program runs unprofiled; "
                "raise its limits on threads and memory",
                output->name, message_for_errno(error));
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

/* Returns false if the writer has stalled, and at once if that is already known. */
static bool await_end(void)
{
    while (writer_is_running())
        if (!pool_await_writer())
            return false;
    return true;
}

void writer_finish(struct ending ending)
{
    writer.ending = ending;
    writer.is_ending = true;
    pool_close();
    if (await_end())
        writer.sink->close();
}

bool writer_is_running(void)
{
    return helper_thread_is_running(&writer.thread);
}

bool writer_release(void)
{
    if (!await_end())
        return false;
    helper_thread_join(&writer.thread);
    writer.sink->close();
    writer.sink->release();
    return pool_retire();
}

void writer_abandon(void)
{
    pool_close();
    writer.sink->abandon();
}
