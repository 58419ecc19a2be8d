/* A Mono module whose callbacks do nothing: --profile=floor:alloc or floor:calls. */
#include <mono/jit/jit.h>
#include <mono/metadata/profiler.h>
#include <string.h>

static void on_allocation(MonoProfiler *profiler, MonoObject *object)
{
    (void)profiler;
    (void)object;
}

static void on_call(MonoProfiler *profiler, MonoMethod *method, MonoProfilerCallContext *context)
{
    (void)profiler;
    (void)method;
    (void)context;
}

static MonoProfilerCallInstrumentationFlags hook_all(MonoProfiler *profiler, MonoMethod *method)
{
    (void)profiler;
    (void)method;
    return MONO_PROFILER_CALL_INSTRUMENTATION_ENTER | MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE;
}

__attribute__((visibility("default"))) void mono_profiler_init_floor(const char *description);

void mono_profiler_init_floor(const char *description)
{
    MonoProfilerHandle handle = mono_profiler_create(NULL);
    if (strcmp(description, "floor:alloc") == 0) {
        mono_profiler_enable_allocations();
        mono_profiler_set_gc_allocation_callback(handle, on_allocation);
        return;
    }
    mono_jit_set_aot_mode(MONO_AOT_MODE_NONE);
    mono_profiler_set_call_instrumentation_filter_callback(handle, hook_all);
    mono_profiler_set_method_enter_callback(handle, on_call);
    mono_profiler_set_method_leave_callback(handle, on_call);
}
