/* Throws and rethrows. */
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

/* Mono clears the trace of most rethrown exceptions before the callback. So the first raise asks
 * for the object's hash code. Mono then keeps that in the header, which is empty until then, and
 * where it stays however the object moves. */
static bool was_raised_before(MonoObject *exception)
{
    if (exception->synchronisation)
        return true;
    if (mono.object_hash)
        mono.object_hash(exception);
    return false;
}

/* A fault is handled on a stack that Mono has patched together, so it takes its walker. */
static void on_throw(MonoProfiler *profiler UNUSED, MonoObject *exception)
{
    if (!is_recording(FEATURE_EXCEPTION))
        return;
    bool is_for_mlpd = settings.features & FEATURE_OBJECT_ADDRESSES; /* which has only throws */
    if (!is_for_mlpd && was_raised_before(exception))
        record_rethrow(&mono_runtime, exception->vtable, NULL);
    else
        record_throw(&mono_runtime, exception->vtable, exception, NULL);
}

bool mono_listen_to_exceptions(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, exception_throw, on_throw);
}
