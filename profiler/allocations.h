/* Allocations, on the thread that makes them. CALLER is where the stack walk starts.
 * For ordinary callbacks: not in a signal handler, nor with the world stopped. */
#ifndef PROFILER_ALLOCATIONS_H
#define PROFILER_ALLOCATIONS_H

#include "arch/arch.h"
#include "profiler/ids.h"

void record_allocation(const struct runtime *runtime, const void *class_key, const void *object,
                       const struct arch_frame *caller);

/* Also notes the object's origin, and so has to be called even while `alloc` is stopped. */
void record_followed_allocation(const struct runtime *runtime, const void *class_key,
                                const void *object, const struct arch_frame *caller);

/* With the object's address, and a time that is exact enough to order it among moves. */
void record_placed_allocation(const struct runtime *runtime, const void *class_key,
                              const void *object, const struct arch_frame *caller);

/* For one on the pinned object heap, beside whatever else records it. */
void record_pinned_allocation(const struct runtime *runtime, const void *class_key,
                              const void *object, const struct arch_frame *caller);

/* For one that the runtime has sampled itself, as sample_allocation() would at its own INTERVAL,
 * which is no longer than ours. Records it by a chance that makes up the difference. */
void resample_allocation(const struct runtime *runtime, const void *class_key, uint64_t size,
                         uint64_t interval, const struct arch_frame *caller);

/* Asks the runtime only if the class does not tell. */
static ALWAYS_INLINE uint64_t allocation_size(const struct runtime *runtime, const void *class_key,
                                              const void *object)
{
    struct thread *thread = thread_state;
    uint32_t size =
        LIKELY(epoch_is_current(thread->ready)) ? class_id(thread, runtime, class_key).detail : 0;
    return size ? size : runtime->object_size(object);
}

void sample_allocation_slowly(const struct runtime *runtime, const void *class_key, uint64_t size,
                              const struct arch_frame *caller);

/* If not, sample_allocation_slowly() must follow. */
static ALWAYS_INLINE bool allocation_escapes_sampling(uint64_t size)
{
    struct thread *thread = thread_state;
    if (UNLIKELY(size >= thread->bytes_to_sample))
        return false;
    thread->bytes_to_sample -= size;
    return true;
}

/* Records the allocation if it covers one of the random points along the thread's bytes. */
static ALWAYS_INLINE void sample_allocation(const struct runtime *runtime, const void *class_key,
                                            uint64_t size, const struct arch_frame *caller)
{
    if (!allocation_escapes_sampling(size))
        sample_allocation_slowly(runtime, class_key, size, caller);
}

#endif
