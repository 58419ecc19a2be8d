/* Buffers, and their way from the threads that fill them to the writer and back.
 *
 * Nothing here takes a lock or calls malloc: any thread may be frozen by the collector at any
 * instruction, and the others must still get on. */
#ifndef PROFILER_POOL_H
#define PROFILER_POOL_H

#include "profiler/compiler.h"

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

/* The sizes of a buffer's two columns, in one word so that one store commits both. */
static inline uint64_t fill_pack(size_t rows, size_t marks)
{
    return (uint64_t)marks << 32 | rows;
}

static inline uint32_t fill_rows(uint64_t fill)
{
    return (uint32_t)fill;
}

static inline uint32_t fill_marks(uint64_t fill)
{
    return (uint32_t)(fill >> 32);
}

/* Set by the owner before its first commit. */
struct buffer_origin {
    enum lane lane;
    uint32_t thread;
    uint32_t epoch;
    uint64_t position; /* bytes of rows in the stream's earlier buffers */
    uint64_t ticks;    /* the time until the first mark */
};

/* The writer's own notes on a buffer that it writes out piece by piece. */
struct buffer_progress {
    uint64_t written; /* a fill */
    uint64_t due;     /* the fill to reach in the flush under way */
    uint64_t mark_offset;
    uint64_t mark_ticks; /* since the origin's */
};

struct buffer {
    _Alignas(CACHE_LINE_SIZE) _Atomic uint64_t fill; /* the committed part, readable at any time */
    uint8_t *rows;
    uint8_t *marks;
    uint8_t *end;
    struct buffer_origin origin;
    struct buffer_progress progress;
    struct buffer *next_queued;
    struct slab *slab;
};

void pool_init(void);

/* For producers. pool_acquire() gives a small buffer when no large one is free. It waits while
 * the writer is behind, and fails once the writer has stalled or stopped. */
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
