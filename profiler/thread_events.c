#include "profiler/events.h"

#include "profiler/guess.h"
#include "profiler/unwind.h"

static ALWAYS_INLINE uint64_t coarse_ticks(struct thread *thread)
{
    uint32_t beat = atomic_load_explicit(&clock_beat, memory_order_relaxed);
    if (LIKELY(beat == thread->beat))
        return UNTIMED;
    thread->beat = beat;
    return clock_ticks();
}

void record_thread_start(void)
{
    thread_ready();
}

/* Returns the calling thread with SITE set, or null. */
static NEVER_INLINE struct thread *find_site(const struct runtime *runtime, const void *class_key,
                                             const struct arch_frame *caller, struct known *site)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        struct known class = class_id(thread, runtime, class_key);
        uint32_t stack = LIKELY(class.id) ? unwind_stack(thread, runtime, caller) : 0;
        *site = (struct known){LIKELY(stack) ? site_id(thread, class, stack) : 0, class.detail};
        if (LIKELY(site->id)) {
            guess_learn(thread, class_key, caller, stack, *site);
            return thread;
        }
    }
    return NULL;
}

void record_allocation(const struct runtime *runtime, const void *class_key, const void *object,
                       const struct arch_frame *caller)
{
    struct thread *thread = thread_state;
    struct known site = {0};
    if (LIKELY(epoch_is_current(thread->ready)))
        site = guess_site(thread, class_key, caller);
    if (!site.id && !(thread = find_site(runtime, class_key, caller, &site)))
        return;

    uint64_t ticks = coarse_ticks(thread);
    if (site.detail)
        THREAD_WRITE(thread, ticks, alloc, .site = site.id);
    else
        THREAD_WRITE(thread, ticks, alloc_sized, .site = site.id,
                     .size = runtime->object_size(object));
}

/* Returns the calling thread with the ids set, or null. */
static struct thread *find_class_and_stack(const struct runtime *runtime, const void *class_key,
                                           const struct arch_frame *caller, uint32_t *class,
                                           uint32_t *stack)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        *class = class_id(thread, runtime, class_key).id;
        *stack = *class ? unwind_stack(thread, runtime, caller) : 0;
        if (*stack)
            return thread;
    }
    return NULL;
}

void record_throw(const struct runtime *runtime, const void *class_key,
                  const struct arch_frame *caller)
{
    uint32_t class;
    uint32_t stack;
    struct thread *thread = find_class_and_stack(runtime, class_key, caller, &class, &stack);
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), throw, .class = class, .stack = stack);
}

void record_lock_wait(const struct runtime *runtime, const void *class_key,
                      const struct arch_frame *caller)
{
    uint64_t ticks = clock_ticks(); /* the lock is unavailable during the walk too */
    uint32_t class;
    uint32_t stack;
    struct thread *thread = find_class_and_stack(runtime, class_key, caller, &class, &stack);
    if (thread)
        THREAD_WRITE(thread, ticks, lock_wait, .class = class, .stack = stack);
}

void record_lock_end(bool acquired)
{
    struct thread *thread = thread_ready();
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), lock_end, .acquired = acquired);
}

void record_span_begin(const char *name)
{
    struct thread *thread = thread_ready();
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), span_begin, .name = name);
}

void record_span_end(void)
{
    struct thread *thread = thread_ready();
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), span_end, );
}
