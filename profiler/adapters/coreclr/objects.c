/* Events about one object: its allocation, and being thrown. */
#include "profiler/adapters/coreclr/contention.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/exception_objects.h"
#include "profiler/adapters/coreclr/faults.h"
#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/heap_ranges.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/types.h"
#include "profiler/events/allocations.h"
#include "profiler/events/waits.h"
#include "profiler/options/settings.h"
#include "profiler/session/ending.h"

#include <stdlib.h>

enum {
    RUNTIME_SAMPLING_INTERVAL = 100 << 10,
    FIRST_VERSION_THAT_REPORTS_PINNED = 6,
    FIRST_VERSION_THAT_SAMPLES = 10,
};

/* Where the runtime can do the sampling, no callback is needed for the other allocations. */
bool coreclr_runtime_samples_allocations(const struct options *options)
{
    return (options->features & FEATURE_ALLOC_SAMPLE) &&
           coreclr.major_version >= FIRST_VERSION_THAT_SAMPLES &&
           options->alloc_interval >= RUNTIME_SAMPLING_INTERVAL;
}

static clr_result on_large_or_pinned_allocation(CLR_SELF, clr_id object, clr_id class)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    if (is_recording(FEATURE_GC) && is_on_pinned_heap(object))
        record_pinned_allocation(&coreclr_runtime, class, object, &caller);
    return CLR_OK;
}

/* Most classes have a fixed size, which is cached. Only for the rest is the runtime asked. */
static uint64_t size_of(clr_id object, clr_id class)
{
    struct thread *thread = thread_state;
    uint32_t size = LIKELY(epoch_is_current(thread->ready))
                        ? class_id(thread, &coreclr_runtime, class).size
                        : 0;
    return size ? size : coreclr_runtime.object_size(object);
}

static clr_result on_allocation(CLR_SELF, clr_id object, clr_id class)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    if (origins_are_followed() && (settings.features & FEATURE_ALLOC))
        record_followed_allocation(&coreclr_runtime, class, object, &caller);
    else if (is_recording(FEATURE_ALLOC))
        record_allocation(&coreclr_runtime, class, object, &caller);
    else if (is_recording(FEATURE_ALLOC_SAMPLE))
        sample_allocation(&coreclr_runtime, class, size_of(object, class), caller);
    if (is_recording(FEATURE_GC) && is_on_pinned_heap(object))
        record_pinned_allocation(&coreclr_runtime, class, object, &caller);
    return CLR_OK;
}

static void on_sampled_allocation(struct clr_payload payload)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    struct clr_allocation sample = clr_read_allocation(payload);
    if (sample.class && is_recording(FEATURE_ALLOC_SAMPLE))
        resample_allocation(&coreclr_runtime, clr_id_from(sample.class), sample.size,
                            RUNTIME_SAMPLING_INTERVAL, &caller);
}

/* The runtime looks for a handler before it unwinds, and aborts if there is none. Until then the
 * program may throw and catch others, deeper in the stack. One that the runtime catches itself is
 * never heard of again, and is forgotten at the next throw that is not deeper. */
static FAST_THREAD_LOCAL volatile unsigned uncaught_count;
static FAST_THREAD_LOCAL uintptr_t outermost_throw_frame;

static bool has_unhandled_exception(void)
{
    return uncaught_count > 0;
}

static clr_result on_handler_found(CLR_SELF, clr_id function UNUSED)
{
    if (uncaught_count > 0)
        uncaught_count--;
    return CLR_OK;
}

static void record_raise(clr_id exception, const struct arch_frame *thrower)
{
    clr_id class = class_of_object(exception);
    if (class && exception_was_raised_before(exception, class))
        record_rethrow(&coreclr_runtime, class, thrower);
    else if (class && is_recording(FEATURE_EXCEPTION_MESSAGES))
        record_throw_with_message(&coreclr_runtime, class, exception_message(exception, class),
                                  thrower);
    else
        record_throw(&coreclr_runtime, class, exception, thrower);
}

static clr_result on_throw(CLR_SELF, clr_id exception)
{
    struct arch_frame thrower = ARCH_CALLER_FRAME();
    faults_note_throw(&thrower);
    /* Nothing else tells of a wait that is interrupted. */
    contention_end(false);
    record_wait_end();
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    bool is_deeper = frame < outermost_throw_frame; /* stacks grow downwards */
    uncaught_count = is_deeper ? uncaught_count + 1 : 1;
    if (uncaught_count == 1)
        outermost_throw_frame = frame;
    if (is_recording(FEATURE_EXCEPTION))
        record_raise(exception, &thrower);
    return CLR_OK;
}

void coreclr_listen_to_sampled_allocations(void)
{
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_ALLOCATION_SAMPLED, on_sampled_allocation);
}

void coreclr_listen_to_every_allocation(void)
{
    CLR_LISTEN(ObjectAllocated, on_allocation);
}

void coreclr_listen_to_pinned_allocations(void)
{
    CLR_LISTEN(ObjectAllocated, on_large_or_pinned_allocation);
    if (coreclr.major_version < FIRST_VERSION_THAT_REPORTS_PINNED)
        record_limit((struct notice_scope){.with = FEATURE_GC, .without = ALLOC_FEATURES},
                     "of the allocations on the pinned object heap, .NET 5 reports only those of "
                     "85,000 bytes or more; with the option alloc or alloc-sample it reports all");
}

void coreclr_listen_to_exceptions(void)
{
    faults_listen();
    CLR_LISTEN(ExceptionThrown, on_throw);
    CLR_LISTEN(ExceptionSearchCatcherFound, on_handler_found);
    const void *code_of_runtime = (const void *)coreclr.info->functions[CLR_SLOT_QueryInterface];
    ending_watch((struct ending_runtime){.code = code_of_runtime,
                                         .aborts = true,
                                         .has_unhandled_exception = has_unhandled_exception});
}
