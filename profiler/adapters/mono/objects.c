/* Events about one object: its allocation, handles and finalizer. */
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/adapters/mono/overflow.h"
#include "profiler/events/allocations.h"
#include "profiler/events/events.h"
#include "profiler/heap/collection.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/capture.h"

static void on_allocation(MonoProfiler *profiler UNUSED, MonoObject *object)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    overflow_check();
    if (LIKELY(is_recording(FEATURE_ALLOC)))
        record_allocation(&mono_runtime, object->vtable, object, &caller);
}

static void on_followed_allocation(MonoProfiler *profiler UNUSED, MonoObject *object)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    overflow_check();
    record_followed_allocation(&mono_runtime, object->vtable, object, &caller);
}

/* Mono has the size in memory that the allocation has just used; our table would miss the cache. */
static void on_sampled_allocation(MonoProfiler *profiler UNUSED, MonoObject *object)
{
    overflow_check();
    if (UNLIKELY(!is_recording(FEATURE_ALLOC_SAMPLE)))
        return;
    uint64_t size = mono_aligned_size(mono.object_get_size(object));
    sample_allocation(&mono_runtime, object->vtable, size, ARCH_CALLER_FRAME());
}

bool mono_listen_to_allocations(MonoProfilerHandle handle)
{
    MonoProfilerGCAllocationCallback exact =
        origins_are_followed() ? on_followed_allocation : on_allocation;
    if (!mono.profiler_enable_allocations || !mono.profiler_enable_allocations())
        return false;
    if (launch.features & FEATURE_OBJECT_ADDRESSES)
        return true; /* whoever asks for those sets a callback of their own */
    return MONO_LISTEN(handle, gc_allocation,
                       launch.features & FEATURE_ALLOC ? exact : on_sampled_allocation);
}

_Static_assert((int)MONO_GC_HANDLE_WEAK == HANDLE_WEAK &&
                   (int)MONO_GC_HANDLE_PINNED == HANDLE_PINNED,
               "one is written as the other");

static void on_handle_created(MonoProfiler *profiler UNUSED, uint32_t handle, MonoGCHandleType type,
                              MonoObject *target)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    if (is_recording(FEATURE_GC_HANDLE))
        record_handle_new(&mono_runtime, handle, (enum handle_type)type,
                          target ? target->vtable : NULL, target, &caller);
}

/* The collector frees some itself. */
static void on_handle_deleted(MonoProfiler *profiler UNUSED, uint32_t handle, MonoGCHandleType type)
{
    if (!is_recording(FEATURE_GC_HANDLE))
        return;
    if (thread_activity == ACTIVITY_COLLECTION)
        collection_free_handle(handle, (enum handle_type)type);
    else
        record_handle_free(handle, (enum handle_type)type);
}

bool mono_listen_to_handles(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, gc_handle_deleted, on_handle_deleted) &&
           MONO_LISTEN(handle, gc_handle_created, on_handle_created);
}

static void on_finalizing(MonoProfiler *profiler UNUSED, MonoObject *object)
{
    if (is_recording(FEATURE_FINALIZATION))
        record_finalizer_begin(&mono_runtime, object->vtable, object);
}

/* Written even while stopped, as one may have begun before. */
static void on_finalized(MonoProfiler *profiler UNUSED, MonoObject *object UNUSED)
{
    if (settings.features & FEATURE_FINALIZATION)
        record_finalizer_end();
}

bool mono_listen_to_finalizers(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, gc_finalized_object, on_finalized) &&
           MONO_LISTEN(handle, gc_finalizing_object, on_finalizing);
}
