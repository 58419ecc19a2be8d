/* Events about one object: its allocation, being thrown, and its lock. */
#include "profiler/adapters/coreclr/boxing.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/faults.h"
#include "profiler/adapters/coreclr/heap_ranges.h"
#include "profiler/adapters/coreclr/listeners.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "format/clr_events/payloads.h"
#include "profiler/events/allocations.h"
#include "profiler/events/events.h"
#include "profiler/heap/origins.h"
#include "profiler/session/ending.h"

#include <stdlib.h>

enum {
    RUNTIME_SAMPLING_INTERVAL = 100 << 10,
    FIRST_VERSION_THAT_SAMPLES = 10,
};

/* That spares the callback for every other allocation. */
static bool runtime_samples(void)
{
    return (settings.features & FEATURE_ALLOC_SAMPLE) &&
           coreclr.major_version >= FIRST_VERSION_THAT_SAMPLES &&
           settings.alloc_interval >= RUNTIME_SAMPLING_INTERVAL;
}

static clr_result on_large_or_pinned_allocation(CLR_SELF, clr_id object, clr_id class)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    if (is_recording(FEATURE_GC) && is_on_pinned_heap(object))
        record_pinned_allocation(&coreclr_runtime, class, object, &caller);
    return CLR_OK;
}

/* Asks the runtime only if the class does not tell. */
static uint64_t size_of(clr_id object, clr_id class)
{
    struct thread *thread = thread_state;
    uint32_t size = LIKELY(epoch_is_current(thread->ready))
                        ? class_id(thread, &coreclr_runtime, class).detail
                        : 0;
    return size ? size : coreclr_runtime.object_size(object);
}

static clr_result on_allocation(CLR_SELF, clr_id object, clr_id class)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    if (origins_are_followed())
        record_followed_allocation(&coreclr_runtime, class, object, &caller);
    else if (is_recording(FEATURE_ALLOC))
        record_allocation(&coreclr_runtime, class, object, &caller);
    else if (is_recording(FEATURE_ALLOC_SAMPLE))
        sample_allocation(&coreclr_runtime, class, size_of(object, class), caller);
    if (is_recording(FEATURE_GC) && is_on_pinned_heap(object))
        record_pinned_allocation(&coreclr_runtime, class, object, &caller);
    return CLR_OK;
}

static void on_sampled_allocation(struct span payload)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    struct allocation_payload sample = read_allocation_payload(payload);
    if (sample.class && is_recording(FEATURE_ALLOC_SAMPLE))
        resample_allocation(&coreclr_runtime, sample.class, sample.size, RUNTIME_SAMPLING_INTERVAL,
                            &caller);
}

static clr_id class_of(clr_id object)
{
    clr_id class;
    return object && CLR(GetClassFromObject, object, &class) ? class : NULL;
}

/* The runtime looks for a handler before it unwinds, and aborts if there is none. Until then the
 * program may throw and catch others, deeper in the stack. One that the runtime catches itself is
 * never heard of again, and is forgotten at the next throw that is not deeper. */
static FAST_THREAD_LOCAL volatile unsigned uncaught_count;
static FAST_THREAD_LOCAL uintptr_t outermost_throw;

static bool has_unhandled_exception(void)
{
    return uncaught_count > 0;
}

static clr_result on_handler_found(CLR_SELF, clr_id function UNUSED)
{
    uncaught_count -= uncaught_count > 0;
    return CLR_OK;
}

/* A fault is handled on a stack that the runtime has patched together. */
static clr_result on_throw(CLR_SELF, clr_id exception)
{
    faults_note_throw();
    uintptr_t depth = (uintptr_t)__builtin_frame_address(0);
    uncaught_count = depth < outermost_throw ? uncaught_count + 1 : 1;
    if (uncaught_count == 1)
        outermost_throw = depth;
    if (settings.features & FEATURE_EXCEPTION)
        record_throw(&coreclr_runtime, class_of(exception), exception, NULL);
    return CLR_OK;
}

static bool note_innermost(const void *method, void *data)
{
    *(clr_id *)data = method;
    return false;
}

/* System.Threading.Lock raises its events from C#, through a call during which its object may
 * move. */
static bool is_raised_by_lock_class(void)
{
    clr_id innermost = NULL;
    coreclr_runtime.walk_stack(note_innermost, &innermost);
    struct thread *thread = innermost ? thread_ready() : NULL;
    if (!thread)
        return true;
    struct known method = method_id(thread, &coreclr_runtime, innermost);
    return !method.id || method.detail;
}

static void on_contention(struct span payload)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    clr_id object;
    if (!is_recording(FEATURE_MONITOR) || !read_contention_payload(payload, &object))
        return;
    record_lock_end(false); /* that class does not tell when it gives up */
    record_lock_wait(&coreclr_runtime,
                     is_raised_by_lock_class() ? &coreclr_lock_class : class_of(object), object,
                     &caller);
}

static void on_contention_over(struct span payload UNUSED)
{
    record_lock_end(true);
}

void coreclr_listen_to_objects(void)
{
    if (runtime_samples())
        event_pipe_listen(KEYWORD_ALLOCATION_SAMPLING, RUNTIME_ALLOCATION_SAMPLED,
                          on_sampled_allocation);
    if ((settings.features & ALLOC_FEATURES) && !runtime_samples()) {
        coreclr.mask |= CLR_ALLOCATIONS;
        CLR_LISTEN(ObjectAllocated, on_allocation);
        boxing_listen();
    } else if (settings.features & FEATURE_GC) {
        coreclr.mask |= CLR_LARGE_AND_PINNED_ALLOCATIONS;
        CLR_LISTEN(ObjectAllocated, on_large_or_pinned_allocation);
    }
    faults_keep_samples_out();
    coreclr.mask |= CLR_EXCEPTIONS;
    CLR_LISTEN(ExceptionThrown, on_throw);
    CLR_LISTEN(ExceptionSearchCatcherFound, on_handler_found);
    ending_watch((struct ending_runtime){(const void *)coreclr.info->functions[0], true,
                                         has_unhandled_exception});
    if (settings.features & FEATURE_MONITOR) {
        event_pipe_listen(KEYWORD_CONTENTION, RUNTIME_CONTENTION_START, on_contention);
        event_pipe_listen(KEYWORD_CONTENTION, RUNTIME_CONTENTION_STOP, on_contention_over);
    }
}
