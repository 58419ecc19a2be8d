#include "profiler/events/allocations.h"

#include "profiler/core/operation_mark.h"
#include "profiler/events/call_clock.h"
#include "profiler/heap/origins.h"
#include "profiler/options/settings.h"
#include "profiler/unwind/site_cache.h"
#include "profiler/unwind/unwind.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static ALWAYS_INLINE uint64_t coarse_ticks(struct thread *thread)
{
    uint32_t tick = atomic_load_explicit(&coarse_tick, memory_order_relaxed);
    if (LIKELY(tick == thread->coarse_tick))
        return UNTIMED;
    thread->coarse_tick = tick;
    return thread->calls.pace.seen_tick ? call_ticks(thread) : clock_ticks();
}

/* Returns the calling thread with SITE set, or null. */
static NEVER_INLINE struct thread *find_site(const struct runtime *runtime, const void *class_key,
                                             const struct arch_frame *caller,
                                             enum stack_detail detail, struct site_ref *site)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        struct class_ref class = class_id(thread, runtime, class_key);
        thread->stack.allocated_class = class_key;
        uint32_t stack = LIKELY(class.id) ? unwind_stack(thread, runtime, caller, detail) : 0;
        thread->stack.allocated_class = NULL;
        *site = (struct site_ref){LIKELY(stack) ? site_id(thread, class, stack) : 0, class.size};
        if (LIKELY(site->id)) {
            if (detail == STACK_OF_METHODS)
                site_cache_learn(thread, class_key, caller, stack, *site);
            state_operation(thread);
            return thread;
        }
    }
    return NULL;
}

/* Like find_site(), but tries the site cache first. */
static ALWAYS_INLINE struct thread *find_site_quickly(const struct runtime *runtime,
                                                      const void *class_key,
                                                      const struct arch_frame *caller,
                                                      struct site_ref *site)
{
    struct thread *thread = thread_state;
    struct site_ref found = {0};
    if (LIKELY(epoch_is_current(thread->ready)))
        found = site_cache_find(thread, class_key, caller);
    if (!found.id) {
        struct site_ref walked = {0};
        thread = find_site(runtime, class_key, caller, STACK_OF_METHODS, &walked);
        found = walked;
    }
    *site = found;
    return thread;
}

/* Exponential gaps have no memory, so every byte has the same chance whatever came before it. */
static void draw_gap(struct allocation_sampling *sampling)
{
    sampling->bytes_to_sample =
        1 + (uint64_t)(-log1p(-erand48(sampling->random)) * (double)sampling->interval);
}

static void start_sampling(struct allocation_sampling *sampling, const struct thread *thread,
                           uint64_t interval)
{
    uint64_t seed = id_map_hash(clock_ns(CLOCK_MONOTONIC) ^ id_pair(thread->id, 0));
    seed ^= seed >> 32;
    memcpy(sampling->random, &seed, sizeof sampling->random);
    sampling->interval = interval;
    draw_gap(sampling);
}

/* Returns whether the next SIZE bytes have no sampled point, and if so moves past them. */
static ALWAYS_INLINE bool pass_unsampled(struct allocation_sampling *sampling, uint64_t size)
{
    if (UNLIKELY(size >= sampling->bytes_to_sample))
        return false;
    sampling->bytes_to_sample -= size;
    return true;
}

/* The samples of lines begin close together, so that a short recording has some too. They thin out
 * as the whole process allocates. Threads may overwrite each other's steps, which does no harm. */
static uint64_t next_line_interval(const struct epoch *epoch)
{
    enum {
        FIRST_INTERVAL = 512,
        LAST_INTERVAL = 512 << 10,
        GROWTH_DIVISOR = 128
    };
    static _Atomic uint64_t latest; /* the recording's generation, and the interval */
    uint64_t seen = atomic_load_explicit(&latest, memory_order_relaxed);
    uint32_t interval = seen && seen >> 32 == epoch->generation ? (uint32_t)seen : FIRST_INTERVAL;
    if (interval < LAST_INTERVAL)
        atomic_store_explicit(&latest,
                              id_pair(epoch->generation, interval + interval / GROWTH_DIVISOR),
                              memory_order_relaxed);
    return interval;
}

static COLD void write_line(const struct runtime *runtime, const void *class_key, uint64_t size,
                            uint64_t interval, const struct arch_frame *caller)
{
    struct site_ref site;
    struct thread *thread = find_site(runtime, class_key, caller, STACK_OF_LINES, &site);
    if (thread)
        THREAD_WRITE(thread, UNTIMED, alloc_line, .site = site.id, .size = size,
                     .interval = interval);
}

static COLD void sample_line(struct thread *thread, const struct runtime *runtime,
                             const void *class_key, uint64_t size, const struct arch_frame *caller)
{
    struct allocation_sampling *sampling = &thread->line_sampling;
    if (!sampling->interval)
        start_sampling(sampling, thread, next_line_interval(thread->epoch));
    if (pass_unsampled(sampling, size))
        return;
    uint64_t interval = sampling->interval;
    sampling->interval = next_line_interval(thread->epoch);
    draw_gap(sampling);
    write_line(runtime, class_key, size, interval, caller);
}

/* The first sites of a process each get a line at once, so that none of a small program's is left
 * to chance. Origins rise, so a new site's is the highest yet. */
static bool is_new_early_site(uint32_t origin)
{
    enum {
        EARLY_SITES = 8192
    };
    static _Atomic uint32_t highest;
    if (origin > EARLY_SITES || origin <= atomic_load_explicit(&highest, memory_order_relaxed))
        return false;
    atomic_store_explicit(&highest, origin, memory_order_relaxed);
    return true;
}

/* Returns the origin. */
static NEVER_INLINE uint32_t write_at_site(const struct runtime *runtime, const void *class_key,
                                           const void *object, const struct arch_frame *caller,
                                           struct thread *thread, struct site_ref site)
{
    state_operation(thread);
    uint64_t ticks = coarse_ticks(thread);
    uint64_t size = site.size ? site.size : runtime->object_size(object);
    if (site.size)
        THREAD_WRITE(thread, ticks, alloc, .site = site.id);
    else
        THREAD_WRITE(thread, ticks, alloc_sized, .site = site.id, .size = size);
    uint32_t origin = thread->epoch->earlier_sites + site.id;
    if (UNLIKELY(is_new_early_site(origin)))
        write_line(runtime, class_key, size, 1, caller);
    else if (!pass_unsampled(&thread->line_sampling, size))
        sample_line(thread, runtime, class_key, size, caller);
    return origin;
}

static NEVER_INLINE uint32_t write_after_walk(const struct runtime *runtime, const void *class_key,
                                              const void *object, const struct arch_frame *caller)
{
    struct site_ref site;
    struct thread *thread = find_site(runtime, class_key, caller, STACK_OF_METHODS, &site);
    return LIKELY(thread) ? write_at_site(runtime, class_key, object, caller, thread, site) : 0;
}

/* Returns the origin, or 0. The usual case makes no call. */
static ALWAYS_INLINE uint32_t write_allocation(const struct runtime *runtime, const void *class_key,
                                               const void *object, const struct arch_frame *caller)
{
    struct thread *thread = thread_state;
    struct site_ref site = LIKELY(epoch_is_current(thread->ready))
                               ? site_cache_find(thread, class_key, caller)
                               : (struct site_ref){0};
    if (!site.id)
        return write_after_walk(runtime, class_key, object, caller);
    if (!site.size ||
        atomic_load_explicit(&coarse_tick, memory_order_relaxed) != thread->coarse_tick ||
        !STREAM_HAS_ROOM(&thread->stream, alloc) ||
        !pass_unsampled(&thread->line_sampling, site.size))
        return write_at_site(runtime, class_key, object, caller, thread, site);
    STREAM_WRITE(&thread->stream, UNTIMED, alloc, .site = site.id);
    return thread->epoch->earlier_sites + site.id;
}

void record_allocation(const struct runtime *runtime, const void *class_key, const void *object,
                       const struct arch_frame *caller)
{
    write_allocation(runtime, class_key, object, caller);
}

void record_followed_allocation(const struct runtime *runtime, const void *class_key,
                                const void *object, const struct arch_frame *caller)
{
    origin_set(object, is_recording(FEATURE_ALLOC)
                           ? write_allocation(runtime, class_key, object, caller)
                           : 0);
}

void record_placed_allocation(const struct runtime *runtime, const void *class_key,
                              const void *object, const struct arch_frame *caller)
{
    struct site_ref site;
    struct thread *thread = find_site_quickly(runtime, class_key, caller, &site);
    if (LIKELY(thread))
        THREAD_WRITE(thread, clock_ticks(), alloc_at, .site = site.id,
                     .size = site.size ? site.size : runtime->object_size(object),
                     .object = (uintptr_t)object);
}

void record_pinned_allocation(const struct runtime *runtime, const void *class_key,
                              const void *object, const struct arch_frame *caller)
{
    struct site_ref site;
    struct thread *thread = find_site(runtime, class_key, caller, STACK_OF_LINES, &site);
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), pinned_alloc, .site = site.id,
                     .size = runtime->object_size(object));
}

/* The calling thread, ready to draw from; or null. */
static struct thread *seeded_thread(void)
{
    struct thread *thread = thread_self();
    uint64_t interval = settings.alloc_interval;
    if (thread && thread->sampling.interval != interval)
        start_sampling(&thread->sampling, thread, interval);
    return thread;
}

static void write_sample(const struct runtime *runtime, const void *class_key, uint64_t size,
                         const struct arch_frame *caller)
{
    struct site_ref site;
    struct thread *thread = find_site(runtime, class_key, caller, STACK_OF_LINES, &site);
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), alloc_sample, .site = site.id, .size = size,
                     .interval = thread->sampling.interval);
}

COLD void sample_allocation_slowly(const struct runtime *runtime, const void *class_key,
                                   uint64_t size, struct arch_frame caller)
{
    struct thread *thread = seeded_thread();
    if (!thread || pass_unsampled(&thread->sampling, size))
        return;
    draw_gap(&thread->sampling);
    write_sample(runtime, class_key, size, &caller);
}

static double chance_of_sample(uint64_t size, uint64_t interval)
{
    return -expm1(-(double)size / (double)interval);
}

void resample_allocation(const struct runtime *runtime, const void *class_key, uint64_t size,
                         uint64_t interval, const struct arch_frame *caller)
{
    struct thread *thread = seeded_thread();
    if (thread && erand48(thread->sampling.random) * chance_of_sample(size, interval) <
                      chance_of_sample(size, thread->sampling.interval))
        write_sample(runtime, class_key, size, caller);
}
