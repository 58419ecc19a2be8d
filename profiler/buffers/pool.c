#include "profiler/buffers/pool.h"

#include "profiler/base/clock.h"
#include "profiler/base/memory.h"
#include "profiler/buffers/tail.h"

#include <errno.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SLAB_BUFFERS = 32,      /* one bit each in a word; the large buffers are a single slab */
    QUEUE_BUDGET = 2 << 20, /* bytes that may await the writer before producers wait too */
    QUEUE_LIMIT = 32 << 20, /* and before they drop events, while it waits for a disk */
    MARKS_SHARE = 4,        /* a quarter of each buffer is for its header and its marks */
    NAP_NS = 500000,
};
_Static_assert(sizeof(struct tail_buffer) <= CACHE_LINE_SIZE &&
                   (int)BUFFER_LARGE <= CHECK_MARKS_PLACE,
               "a buffer's layout");

/* The writer also blocks for a moment on the kernel's own locks, which is no reason to drop events.
 */
#define HELD_LIMIT_NS (20 * NS_PER_MS)

/* A slab is unmapped by whoever clears the last bit of its `holders`. */
#define HELD_BY_POOL (UINT64_C(1) << SLAB_BUFFERS)

struct slab {
    struct buffer buffers[SLAB_BUFFERS];
    _Atomic uint64_t holders; /* a bit for each buffer that is taken, and HELD_BY_POOL */
    uint32_t generation;
    size_t buffer_size;
    struct slab *next;
};

static struct {
    _Atomic uint32_t generation; /* 0 once it is retired */
    uint32_t last_generation;
    atomic_uint visitors;         /* threads between enter_pool() and leave_pool() */
    _Atomic(struct slab *) slabs; /* only ever grows, by the most threads alive at once */
    _Atomic(struct buffer *) queues[LANE_COUNT];
    _Atomic size_t queued_bytes;
    _Atomic size_t backlog; /* the queued bytes that may exceed the budget, as a disk is slow */
    _Atomic uint64_t held_since_ns; /* 0 unless the writer was last seen waiting for a disk */
    _Atomic uint64_t held_seen_ns;
    atomic_bool has_outrun_disk;
    _Atomic uint64_t lost_events;
    _Atomic uint64_t waited_since_ns; /* 0 while nobody has waited since the writer's last step */
    _Atomic uint64_t naps;            /* taken by anyone since then */
    atomic_bool is_open;
    sem_t work;
    struct pool_hooks hooks;
} pool;

/* The pool of that GENERATION is not retired until leave_pool(). Fails if it already is. */
static bool enter_pool(uint32_t generation)
{
    if (!generation || pool.generation != generation)
        return false;
    pool.visitors++;
    if (pool.generation == generation)
        return true;
    pool.visitors--;
    return false;
}

static void leave_pool(void)
{
    pool.visitors--;
}

static uint64_t bit_of(const struct buffer *buffer)
{
    return UINT64_C(1) << (buffer - buffer->slab->buffers);
}

/* For a slab of a retired pool. */
static void let_go_of_slab(struct slab *slab, uint64_t holder)
{
    if (atomic_fetch_and(&slab->holders, ~holder) != holder)
        return;
    int host_errno = errno;
    for (const struct buffer *buffer = slab->buffers; buffer < slab->buffers + SLAB_BUFFERS;
         buffer++)
        if (buffer->stored)
            munmap(buffer->stored, (size_t)(buffer->end - (uint8_t *)buffer->stored));
    munmap(slab, sizeof *slab);
    errno = host_errno;
}

static bool add_slab(size_t buffer_size)
{
    struct slab *slab = memory_map_zeros(sizeof *slab);
    if (!slab)
        return false;
    slab->holders = HELD_BY_POOL;
    slab->generation = pool.last_generation;
    slab->buffer_size = buffer_size;
    slab->next = atomic_load(&pool.slabs);
    while (!atomic_compare_exchange_weak(&pool.slabs, &slab->next, slab))
        continue;
    return true;
}

void pool_open(struct pool_hooks hooks)
{
    if (pool.last_generation++ == 0)
        sem_init(&pool.work, 0, 0);
    pool.hooks = hooks;
    pool.queued_bytes = pool.backlog = 0;
    pool.has_outrun_disk = false;
    pool.lost_events = 0;
    pool_note_progress();
    add_slab(BUFFER_LARGE);
    pool.is_open = true;
    pool.generation = pool.last_generation;
}

uint32_t pool_generation(void)
{
    return pool.generation;
}

/* A small buffer that outlasts a kill is better than a large one that does not. */
static bool map_buffer(struct buffer *buffer, struct slab *slab)
{
    bool large = slab->buffer_size == BUFFER_LARGE;
    size_t page = (size_t)getpagesize();
    size_t size = slab->buffer_size > page ? slab->buffer_size : page;
    uint8_t *start = tail_map(size, large);
    bool is_in_tail = start != NULL;
    if (!is_in_tail && large && tail_exists())
        return false;
    if (!is_in_tail) {
        start = memory_map_zeros(size);
        if (!start)
            return false;
        tail_note_partial();
    }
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
        uint64_t holders = atomic_load(&slab->holders);
        while (slab->buffer_size == buffer_size && (uint32_t)holders != UINT32_MAX) {
            int index = __builtin_ctzll(~holders);
            uint64_t bit = UINT64_C(1) << index;
            if (!atomic_compare_exchange_weak(&slab->holders, &holders, holders | bit))
                continue;
            struct buffer *found = &slab->buffers[index];
            *buffer = found->stored || map_buffer(found, slab) ? found : NULL;
            if (!*buffer)
                atomic_fetch_and(&slab->holders, ~bit);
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

/* Returns whether the writer is waiting for a disk, and sets for how long it has been seen to.
 * Asking costs a system call, and while events are dropped each of them comes here. So an answer of
 * yes is reused for a moment. */
static bool is_held_by_disk(uint64_t *held_ns)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    uint64_t since = pool.held_since_ns;
    if (!since || now > pool.held_seen_ns + NAP_NS) {
        if (!pool.hooks.is_held_by_disk())
            since = 0;
        else if (!since)
            since = now;
        pool.held_since_ns = since;
        pool.held_seen_ns = now;
    }
    *held_ns = now - since;
    return since && now >= since;
}

static bool await_room(void)
{
    while (pool.is_open) {
        size_t queued = pool.queued_bytes;
        if (queued <= QUEUE_BUDGET + pool.backlog)
            return true;
        uint64_t held_ns;
        bool is_held = is_held_by_disk(&held_ns);
        if (is_held && queued < QUEUE_LIMIT) {
            pool.backlog = queued - QUEUE_BUDGET;
            return true;
        }
        if (is_held && held_ns >= HELD_LIMIT_NS) {
            pool.has_outrun_disk = true;
            return false;
        }
        if (!pool_await_writer())
            return false;
    }
    return false;
}

bool pool_has_outrun_disk(void)
{
    return pool.has_outrun_disk;
}

static struct buffer *take_buffer(bool large)
{
    struct buffer *buffer = NULL;
    if (large)
        take_free(BUFFER_LARGE, &buffer);
    while (!buffer && !take_free(BUFFER_SMALL, &buffer))
        if (!add_slab(BUFFER_SMALL))
            return NULL;
    return buffer;
}

struct buffer *pool_acquire(uint32_t generation, bool large)
{
    if (!enter_pool(generation))
        return NULL;
    struct buffer *buffer = await_room() ? take_buffer(large) : NULL;
    leave_pool();
    return buffer;
}

void pool_submit(struct buffer *buffer)
{
    if (!enter_pool(buffer->slab->generation)) {
        let_go_of_slab(buffer->slab, bit_of(buffer));
        return;
    }
    _Atomic(struct buffer *) *queue = &pool.queues[lane_of(&buffer->origin)];
    atomic_fetch_add(&pool.queued_bytes, buffer->slab->buffer_size);
    buffer->next_queued = atomic_load(queue);
    while (!atomic_compare_exchange_weak(queue, &buffer->next_queued, buffer))
        continue;
    sem_post(&pool.work);
    leave_pool();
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

/* After a slow disk, half of the room that this frees goes to the producers and half pays off the
 * backlog. So the queue returns to its budget without stopping them. */
void pool_recycle(struct buffer *buffer)
{
    struct slab *slab = buffer->slab;
    size_t backlog = pool.backlog;
    buffer->progress = (struct buffer_progress){0};
    atomic_store(&buffer->fill, 0);
    atomic_store(&buffer->stored->fill, 0);
    atomic_fetch_and(&slab->holders, ~bit_of(buffer));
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
        for (uint32_t taken = (uint32_t)atomic_load(&slab->holders); taken; taken &= taken - 1)
            visit(&slab->buffers[__builtin_ctz(taken)], lane);
}

void count_lost_event(void)
{
    if (pool.is_open)
        atomic_fetch_add_explicit(&pool.lost_events, 1, memory_order_relaxed);
}

void pool_count_lost_event(uint32_t generation)
{
    if (!enter_pool(generation))
        return;
    count_lost_event();
    leave_pool();
}

uint64_t pool_lost_events(void)
{
    return atomic_load(&pool.lost_events);
}

/* An output that has stalled gets one more round of naps, in case it has just come back. */
void pool_close(void)
{
    atomic_store(&pool.naps, 0);
    if (atomic_exchange(&pool.is_open, false))
        sem_post(&pool.work);
}

bool pool_is_closed(void)
{
    return !pool.is_open;
}

static bool await_visitors(void)
{
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + STALL_SECONDS * NS_PER_SECOND;
    while (pool.visitors > 0 && clock_ns(CLOCK_MONOTONIC) < deadline_ns)
        clock_sleep(NAP_NS);
    return pool.visitors == 0;
}

static void retire_slab(struct slab *slab)
{
    bool will_stay = slab->holders != HELD_BY_POOL;
    for (struct buffer *buffer = slab->buffers; buffer < slab->buffers + SLAB_BUFFERS; buffer++)
        if (will_stay && buffer->stored)
            memory_replace_with_zeros(buffer->stored,
                                      (size_t)(buffer->end - (uint8_t *)buffer->stored));
    let_go_of_slab(slab, HELD_BY_POOL);
}

bool pool_retire(void)
{
    pool.generation = 0;
    if (!await_visitors())
        return false;
    tail_release();
    for (enum lane lane = 0; lane < LANE_COUNT; lane++)
        for (struct buffer *late = pool_take_queue(lane); late; late = late->next_queued)
            let_go_of_slab(late->slab, bit_of(late));
    for (struct slab *slab = atomic_exchange(&pool.slabs, NULL), *next; slab; slab = next) {
        next = slab->next;
        retire_slab(slab);
    }
    return true;
}
