/* Loads the profiler module, and calls it. */
#ifndef RUNTIME_STUB_PROFILER_H
#define RUNTIME_STUB_PROFILER_H

#include "include/logprof.h"
#include "runtime_stub/stub.h"

/* clang-format off */

/* The callbacks that the module may set. The stub raises most of them, and only accepts the
 * rest. */
#define STUB_CALLBACKS(X) \
    X(domain_loaded, DomainLoaded) X(domain_name, DomainName) X(domain_unloading, DomainUnloading) \
    X(exception_throw, ExceptionThrow) X(gc_allocation, GCAllocation) X(gc_event, GCEvent2) \
    X(image_loaded, ModuleLoaded) X(image_unloading, ModuleUnloading) X(jit_begin, JitBegin) \
    X(jit_chunk_created, JitChunkCreated) X(jit_chunk_destroyed, JitChunkDestroyed) \
    X(jit_code_buffer, JitCodeBuffer) X(jit_done, JitDone) X(method_enter, MethodEnter) \
    X(method_exception_leave, MethodExceptionLeave) X(method_free, MethodFree) \
    X(method_leave, MethodLeave) X(method_tail_call, MethodTailCall) \
    X(monitor_acquired, MonitorAcquired) X(monitor_contention, MonitorContention) \
    X(monitor_failed, MonitorFailed) X(runtime_shutdown_end, RuntimeShutdownEnd) \
    X(thread_name, ThreadName) X(thread_started, ThreadStarted)

/* What Mono's API cannot express goes through these functions of logprof.h. */
#define STUB_EXTENSIONS(X) X(clock) X(code_move) X(collection) X(span_begin) X(span_end)

/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name. */
#define CALLBACK_MEMBER(name, type) MonoProfiler##type##Callback name;
#define EXTENSION_MEMBER(name) __typeof__(logprof_##name) *name;
/* NOLINTEND(bugprone-macro-parentheses) */

/* Set while the module loads; any member may stay null. */
struct profiler {
    MonoProfiler *data;
    MonoProfilerCallInstrumentationFilterCallback call_filter;
    STUB_CALLBACKS(CALLBACK_MEMBER)
    STUB_EXTENSIONS(EXTENSION_MEMBER)
};
extern struct profiler profiler;

/* DESCRIPTION is NAME[:OPTIONS]. */
gboolean profiler_load(const char *description, GError **error);

/* RAISE calls one of Mono's callbacks and REPORT a function of logprof.h, if the module has it. */
#define RAISE(event, ...) (profiler.event ? profiler.event(profiler.data, __VA_ARGS__) : (void)0)
#define REPORT(extension, ...) (profiler.extension ? profiler.extension(__VA_ARGS__) : (void)0)

#endif
