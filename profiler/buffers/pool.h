/* Buffers, and their way from the threads that fill them to the writer and back.
 *
 * Nothing here takes a lock or calls malloc: any thread may be frozen by the collector at any
 * instruction, and the others must still get on. */
#ifndef PROFILER_BUFFERS_POOL_H
#define PROFILER_BUFFERS_POOL_H

#include "format/tail.h"
#include "profiler/base/attributes.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BUFFER_SMALL = 16 << 10,
    BUFFER_LARGE = 256 << 10,
};

/* The writer empties LANE_SHARED first, so that definitions precede their uses. */
enum lane {
    LANE_SHARED,
    LANE_THREADS,
    LANE_COUNT
};

static inline enum lane lane_of(const struct buffer_origin *origin)
{
    return origin->thread == SHARED_STREAM ? LANE_SHARED : LANE_THREADS;
}

/* The writer's own notes on a buffer that it writes out piece by piece. */
struct buffer_progress {
    uint64_t written; /* a fill */
    uint64_t due;     /* the fill to reach in the flush under way */
    uint64_t mark_offset;
    uint64_t mark_ticks; /* since the origin's */
};

/* Its memory is in the tail file if that has room. Nothing that is read from there is trusted as a
 * size or a pointer, as the file may be truncated at any time. */
struct buffer {
    _Alignas(CACHE_LINE_SIZE) _Atomic uint64_t fill; /* the committed part; 0 in a free buffer */
    struct tail_buffer *stored; /* heads the memory; null until the buffer is first taken */
    uint8_t *rows;
    uint8_t *marks;
    uint8_t *end;
    struct buffer_origin origin;
    struct buffer_progress progress;
    struct buffer *next_queued;
    struct slab *slab;
};

/* Both run on a producer's thread. */
struct pool_hooks {
    void (*on_stall)(void);        /* each time that it gives up waiting */
    bool (*is_held_by_disk)(void); /* whether the writer is waiting for the log's volume */
};

void pool_init(struct pool_hooks hooks);

/* For producers. pool_acquire() gives a small buffer when no large one is free. It waits while the
 * writer is behind, but not for a disk: then the queue grows. It fails if that is at its limit, or
 * once the writer has stalled or stopped. */
struct buffer *pool_acquire(bool large);
void pool_submit(struct buffer *buffer);
void pool_count_lost_event(void);
void pool_wake_writer(void);

/* For the writer. */
void pool_wait_for_work(uint64_t deadline_ns);
struct buffer *pool_take_queue(enum lane lane); /* oldest first, linked by next_queued */
void pool_recycle(struct buffer *buffer);
void pool_each_taken(void (*visit)(struct buffer *buffer, enum lane lane), enum lane lane);
void pool_note_progress(void);
uint64_t pool_lost_events(void);
bool pool_has_outrun_disk(void); /* and has therefore dropped events */

/* Makes pool_acquire() fail from now on, and wakes the writer. */
void pool_close(void);
bool pool_is_closed(void);

/* Sleeps a moment for the writer's sake. Returns false instead if it has made no progress for
 * STALL_SECONDS of waiting. */
enum {
    STALL_SECONDS = 3
};
bool pool_await_writer(void);

#endif
