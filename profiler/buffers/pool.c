#include "profiler/buffers/pool.h"

#include "profiler/base/clock.h"
#include "profiler/buffers/tail.h"

#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SLAB_BUFFERS = 32,      /* one bit each in a word; the large buffers are a single slab */
    QUEUE_BUDGET = 2 << 20, /* bytes that may await the writer before producers wait too */
    QUEUE_LIMIT = 32 << 20, /* and before they drop events, while it waits for a disk */
    MARKS_SHARE = 4,        /* a quarter of each buffer is for its heading and its marks */
    NAP_NS = 500000,
};
_Static_assert(sizeof(struct tail_buffer) <= CACHE_LINE_SIZE &&
                   (int)BUFFER_LARGE <= CHECK_MARKS_PLACE,
               "a buffer's layout");

/* The writer also blocks for a moment on the kernel's own locks, which is no reason to drop events.
 */
#define HELD_LIMIT_NS (20 * NS_PER_MS)

struct slab {
    struct buffer buffers[SLAB_BUFFERS];
    _Atomic uint32_t taken;
    size_t buffer_size;
    struct slab *next;
};

static struct {
    _Atomic(struct slab *) slabs; /* only ever grows, by the most threads alive at once */
    _Atomic(struct buffer *) queues[LANE_COUNT];
    _Atomic size_t queued_bytes;
    _Atomic size_t backlog;         /* of those, the bytes that a disk is to blame for */
    _Atomic uint64_t held_since_ns; /* 0 unless the writer was last seen waiting for a disk */
    _Atomic uint64_t held_seen_ns;
    atomic_bool has_outrun_disk;
    _Atomic uint64_t lost_events;
    _Atomic uint64_t waited_since_ns; /* 0 while nobody has waited since the writer's last step */
    _Atomic uint64_t naps;            /* taken by anyone since then */
    atomic_bool closed;
    sem_t work;
    struct pool_hooks hooks;
} pool;

static void *map_anonymous(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool add_slab(size_t buffer_size)
{
    struct slab *slab = map_anonymous(sizeof *slab);
    if (!slab)
        return false;
    slab->buffer_size = buffer_size;
    slab->next = atomic_load(&pool.slabs);
    while (!atomic_compare_exchange_weak(&pool.slabs, &slab->next, slab))
        continue;
    return true;
}

void pool_init(struct pool_hooks hooks)
{
    pool.hooks = hooks;
    sem_init(&pool.work, 0, 0);
    add_slab(BUFFER_LARGE);
}

/* A small buffer that outlasts a kill is better than a large one that does not. */
static bool map_buffer(struct buffer *buffer, struct slab *slab)
{
    bool large = slab->buffer_size == BUFFER_LARGE;
    size_t page = (size_t)getpagesize();
    size_t size = slab->buffer_size > page ? slab->buffer_size : page;
    uint8_t *start = tail_map(size, large);
    bool is_in_tail = start != NULL;
    if (!start && !(large && tail_exists()) && (start = map_anonymous(size)))
        tail_note_partial();
    if (!start)
        return false;
    size_t marks_offset = CACHE_LINE_SIZE + size - size / MARKS_SHARE;
    buffer->stored = (struct tail_buffer *)start;
    *buffer->stored = (struct tail_buffer){.magic = TAIL_BUFFER_MAGIC,
                                           .rows_offset = CACHE_LINE_SIZE,
                                           .marks_offset = marks_offset,
                                           .size = size};
    buffer->rows = start + CACHE_LINE_SIZE;
    buffer->marks = start + marks_offset;
    buffer->end = start + size;
    buffer->slab = slab;
    if (is_in_tail)
        tail_note_buffer();
    return true;
}

/* Takes the lowest free buffer, so that the same few stay in use and the rest stay unmapped.
 * Returns false if there is none; BUFFER is null too if memory ran out. */
static bool take_free(size_t buffer_size, struct buffer **buffer)
{
    struct slab *slab = atomic_load(&pool.slabs);
    for (; slab; slab = slab->next) {
        uint32_t taken = atomic_load(&slab->taken);
        while (slab->buffer_size == buffer_size && taken != UINT32_MAX) {
            int index = __builtin_ctz(~taken);
            if (!atomic_compare_exchange_weak(&slab->taken, &taken, taken | 1U << index))
                continue;
            struct buffer *found = &slab->buffers[index];
            *buffer = found->stored || map_buffer(found, slab) ? found : NULL;
            if (!*buffer)
                atomic_fetch_and(&slab->taken, ~(1U << index));
            return true;
        }
    }
    return false;
}

/* The clock alone would take a process that was stopped and continued for a stalled one, so a
 * stall also needs a number of naps that brought nothing. */
bool pool_await_writer(void)
{
    enum {
        FUTILE_NAPS = 1000
    };
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    uint64_t since = 0;
    if (!atomic_compare_exchange_strong(&pool.waited_since_ns, &since, now) &&
        now > since + STALL_SECONDS * NS_PER_SECOND && atomic_load(&pool.naps) > FUTILE_NAPS) {
        pool.hooks.on_stall();
        return false;
    }
    clock_sleep(NAP_NS);
    atomic_fetch_add(&pool.naps, 1);
    return true;
}

void pool_note_progress(void)
{
    atomic_store(&pool.waited_since_ns, 0);
    atomic_store(&pool.naps, 0);
    atomic_store(&pool.held_since_ns, 0);
}

/* Returns how long the writer has been seen to wait for a disk, plus one; or 0. Asking costs a
 * system call, and while events are dropped each of them comes here. */
static uint64_t time_held_by_disk(void)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    uint64_t since = pool.held_since_ns;
    if (!since || now > pool.held_seen_ns + NAP_NS) {
        since = !pool.hooks.is_held_by_disk() ? 0 : since ? since : now;
        pool.held_since_ns = since;
        pool.held_seen_ns = now;
    }
    return since && now >= since ? now - since + 1 : 0;
}

static bool await_room(void)
{
    for (size_t queued;
         !pool_is_closed() && (queued = pool.queued_bytes) > QUEUE_BUDGET + pool.backlog;) {
        uint64_t held_ns = time_held_by_disk();
        if (held_ns && queued < QUEUE_LIMIT) {
            pool.backlog = queued - QUEUE_BUDGET;
            break;
        }
        if (held_ns > HELD_LIMIT_NS) {
            pool.has_outrun_disk = true;
            return false;
        }
        if (!pool_await_writer())
            return false;
    }
    return !pool_is_closed();
}

bool pool_has_outrun_disk(void)
{
    return pool.has_outrun_disk;
}

struct buffer *pool_acquire(bool large)
{
    if (!await_room())
        return NULL;
    struct buffer *buffer = NULL;
    if (large)
        take_free(BUFFER_LARGE, &buffer);
    while (!buffer && !take_free(BUFFER_SMALL, &buffer))
        if (!add_slab(BUFFER_SMALL))
            return NULL;
    return buffer;
}

void pool_submit(struct buffer *buffer)
{
    _Atomic(struct buffer *) *queue = &pool.queues[lane_of(&buffer->origin)];
    atomic_fetch_add(&pool.queued_bytes, buffer->slab->buffer_size);
    buffer->next_queued = atomic_load(queue);
    while (!atomic_compare_exchange_weak(queue, &buffer->next_queued, buffer))
        continue;
    sem_post(&pool.work);
}

void pool_wake_writer(void)
{
    sem_post(&pool.work);
}

void pool_wait_for_work(uint64_t deadline_ns)
{
    clock_wait(&pool.work, deadline_ns);
}

struct buffer *pool_take_queue(enum lane lane)
{
    struct buffer *oldest = NULL;
    struct buffer *newest = atomic_exchange(&pool.queues[lane], NULL);
    while (newest) {
        struct buffer *older = newest->next_queued;
        newest->next_queued = oldest;
        oldest = newest;
        newest = older;
    }
    return oldest;
}

/* Producers get half of the room that this frees, so a backlog shrinks without stopping them. */
void pool_recycle(struct buffer *buffer)
{
    struct slab *slab = buffer->slab;
    size_t backlog = pool.backlog;
    buffer->progress = (struct buffer_progress){0};
    atomic_store(&buffer->fill, 0);
    atomic_store(&buffer->stored->fill, 0);
    atomic_fetch_and(&slab->taken, ~(1U << (buffer - slab->buffers)));
    atomic_fetch_sub(&pool.queued_bytes, slab->buffer_size);
    size_t queued = pool.queued_bytes;
    if (backlog > 0)
        pool.backlog = queued > QUEUE_BUDGET && backlog > slab->buffer_size
                           ? backlog - slab->buffer_size / 2
                           : 0;
}

void pool_each_taken(void (*visit)(struct buffer *buffer, enum lane lane), enum lane lane)
{
    for (struct slab *slab = atomic_load(&pool.slabs); slab; slab = slab->next)
        for (uint32_t taken = atomic_load(&slab->taken); taken; taken &= taken - 1)
            visit(&slab->buffers[__builtin_ctz(taken)], lane);
}

void pool_count_lost_event(void)
{
    if (!pool_is_closed())
        atomic_fetch_add_explicit(&pool.lost_events, 1, memory_order_relaxed);
}

uint64_t pool_lost_events(void)
{
    return atomic_load(&pool.lost_events);
}

/* An output that has stalled gets one more round of naps, in case it has just come back. */
void pool_close(void)
{
    atomic_store(&pool.naps, 0);
    atomic_store(&pool.closed, true);
    sem_post(&pool.work);
}

bool pool_is_closed(void)
{
    return atomic_load(&pool.closed);
}
