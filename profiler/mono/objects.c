/* Events about one object: its allocation, its being thrown, and waits for its lock. */
#include "profiler/events.h"
#include "profiler/mono/listeners.h"
#include "profiler/mono/metadata.h"

static void on_allocation(MonoProfiler *profiler UNUSED, MonoObject *object)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    record_allocation(&mono_runtime, object->vtable, object, &caller);
}

bool mono_listen_to_allocations(MonoProfilerHandle handle)
{
    return mono.profiler_enable_allocations && mono.profiler_enable_allocations() &&
           MONO_LISTEN(handle, gc_allocation, on_allocation);
}

/* A fault is handled on a stack that Mono has patched together, so only its walker knows the way.
 */
static void on_throw(MonoProfiler *profiler UNUSED, MonoObject *exception)
{
    record_throw(&mono_runtime, exception->vtable, NULL);
}

bool mono_listen_to_exceptions(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, exception_throw, on_throw);
}

static void on_contention(MonoProfiler *profiler UNUSED, MonoObject *object)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    record_lock_wait(&mono_runtime, object->vtable, &caller);
}

static void on_acquired(MonoProfiler *profiler UNUSED, MonoObject *object UNUSED)
{
    record_lock_end(true);
}

static void on_gave_up(MonoProfiler *profiler UNUSED, MonoObject *object UNUSED)
{
    record_lock_end(false);
}

bool mono_listen_to_monitors(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, monitor_acquired, on_acquired) &&
           MONO_LISTEN(handle, monitor_failed, on_gave_up) &&
           MONO_LISTEN(handle, monitor_contention, on_contention);
}
