/* Buffers, and their way from the threads that fill them to the writer and back.
 *
 * Nothing here takes a lock or calls malloc: any thread may be frozen by the collector at any
 * instruction, and the others must still get on.
 *
 * Each recording has a pool of its own, known by its generation. Threads write to their buffers
 * without a lock, so nobody can take a buffer away from one. When a pool is retired, the buffers
 * that threads still hold therefore stay mapped, but give their pages back. What is written to them
 * goes nowhere, and they are unmapped once they have been handed in. */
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

/* The writer's own notes on a buffer that it writes out while it is still being filled. */
struct buffer_progress {
    uint64_t written;     /* the buffer's fill as far as it has been written */
    uint64_t due;         /* the fill to reach in the flush under way */
    uint64_t mark_offset; /* of the row with the last time mark that was written */
    uint64_t mark_ticks;  /* that mark's time, since the origin's */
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

/* Begins a new generation. The one before must have been retired. */
void pool_open(struct pool_hooks hooks);

/* Returns the current pool's generation, or 0 if there is no pool. */
uint32_t pool_generation(void);

/* For producers. pool_acquire() gives a small buffer when no large one is free. It waits while the
 * writer is behind, but not for a disk: then the queue grows. It fails if that is at its limit,
 * once the writer has stalled or stopped, or if GENERATION is not the current one. */
struct buffer *pool_acquire(uint32_t generation, bool large);
void pool_submit(struct buffer *buffer);
void pool_wake_writer(void);

/* Counts an event that the log will lack. Outside a recording it does nothing. */
void count_lost_event(void);

/* Counts a lost event only if the pool of that GENERATION is still open. */
void pool_count_lost_event(uint32_t generation);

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

/* Frees the memory of a closed pool whose writer has ended, and that of the tail file. Returns
 * false, to be called again, if a thread would not leave the pool's functions in time. */
bool pool_retire(void);

/* Sleeps a moment for the writer's sake. Returns false instead if it has made no progress for
 * STALL_SECONDS of waiting. */
enum {
    STALL_SECONDS = 3
};
bool pool_await_writer(void);

#endif
