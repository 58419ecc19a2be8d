/* Allocations, on the thread that makes them. CALLER is where the stack walk starts.
 * For ordinary callbacks: not in a signal handler, nor with the world stopped. */
#ifndef PROFILER_EVENTS_ALLOCATIONS_H
#define PROFILER_EVENTS_ALLOCATIONS_H

#include "arch/arch.h"
#include "profiler/core/ids.h"
#include "profiler/options/settings.h"

/* Its stack has only methods. The lines are recorded apart, for a sample of the allocations. */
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

void sample_allocation_slowly(const struct runtime *runtime, const void *class_key, uint64_t size,
                              struct arch_frame caller);

/* Records the allocation if it covers one of the random points along the thread's bytes. CALLER is
 * a value so that it is put together only then. */
static ALWAYS_INLINE void sample_allocation(const struct runtime *runtime, const void *class_key,
                                            uint64_t size, struct arch_frame caller)
{
    struct allocation_sampling *sampling = &thread_state->sampling;
    uint64_t interval = atomic_load_explicit(&settings.alloc_interval, memory_order_relaxed);
    if (LIKELY(size < sampling->bytes_to_sample && sampling->interval == interval))
        sampling->bytes_to_sample -= size;
    else
        sample_allocation_slowly(runtime, class_key, size, caller);
}

#endif
