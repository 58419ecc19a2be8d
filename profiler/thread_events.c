#include "profiler/events.h"

#include "profiler/ids.h"
#include "profiler/unwind.h"

/* An allocation's time may be this much early, which makes its share of the marks negligible. */
enum {
    ALLOCATION_SLACK_TICKS = 256
};

void record_thread_start(void)
{
    thread_ready();
}

void record_allocation(const struct runtime *runtime, const void *class_key, const void *object,
                       const struct arch_frame *caller)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        struct known class = class_id(thread, runtime, class_key);
        uint32_t stack = LIKELY(class.id) ? unwind_stack(thread, runtime, caller) : 0;
        uint32_t site = LIKELY(stack) ? site_id(thread, class, stack) : 0;
        if (UNLIKELY(!site))
            continue;

        uint64_t ticks = clock_ticks();
        if (ticks - thread->stream.ticks < ALLOCATION_SLACK_TICKS)
            ticks = UNTIMED;
        if (class.detail)
            THREAD_WRITE(thread, ticks, alloc, .site = site);
        else
            THREAD_WRITE(thread, ticks, alloc_sized, .site = site,
                         .size = runtime->object_size(object));
        return;
    }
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
