/* The native half of the managed hook. managed/Recorder.cs declares these functions, and says which
 * of them run without letting a collection start. Those must never block. */
#include "profiler/adapters/hook/hook.h"

#include "profiler/base/quiet_signals.h"
#include "profiler/events/async_spans.h"
#include "profiler/events/awaits.h"
#include "profiler/events/events.h"
#include "profiler/events/operations.h"
#include "profiler/events/thread_pool.h"
#include "profiler/options/settings.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define POOL_READING_INTERVAL_NS (100 * NS_PER_MS)

/* The build makes these; see Makefile.inc. */
extern const unsigned char hook_assembly[];
extern const size_t hook_assembly_size;

struct await_methods hook_await_methods;

static struct {
    const struct runtime *runtime;
    atomic_bool has_started;
    sem_t pool_watcher_wake;
} hook;

static void tell_of_missing_hook(const char *cause)
{
    char text[256];
    snprintf(text, sizeof text,
             "%s, so awaits and the thread pool are not recorded, and requests only through "
             "logprof.h",
             cause);
    record_limit((struct notice_scope){.with = HOOK_FEATURES}, text);
}

const struct hook_file *hook_prepare(const struct runtime *runtime)
{
    static struct hook_file file;
    if (hook_assembly_size == 0) {
        tell_of_missing_hook("this logprof was built without a C# compiler such as mcs");
        return NULL;
    }
    int fd = memfd_create("logprof-hook", MFD_CLOEXEC);
    /* A limit on the size of files holds for one in memory too. */
    struct quiet_signals quiet = quiet_signals_begin();
    ssize_t written = fd < 0 ? -1 : write(fd, hook_assembly, hook_assembly_size);
    quiet_signals_end(&quiet);
    if (written != (ssize_t)hook_assembly_size) {
        if (fd >= 0)
            close(fd);
        tell_of_missing_hook("memfd_create() gave no file for logprof's managed code");
        return NULL;
    }
    file.bytes = (struct span){hook_assembly, hook_assembly_size};
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", fd);
    hook.runtime = runtime;
    sem_init(&hook.pool_watcher_wake, 0, 0);
    return &file;
}

void hook_check_start(void)
{
    if (hook.runtime && !hook.has_started)
        tell_of_missing_hook("logprof's managed code did not run, as happens in a trimmed program "
                             "or under a host that calls no Main");
}

/* Only the hook calls these, so they have no header. */
#define HOOK_CALL(type, name, ...)                  \
    EXPORTED type logprof_hook_##name(__VA_ARGS__); \
    type logprof_hook_##name(__VA_ARGS__)

/* The result has the bits of Recorder.Wishes. */
HOOK_CALL(int32_t, start, void)
{
    hook.has_started = true;
    return (launch.features & FEATURE_REQUESTS ? 1 : 0) |
           (launch.features & FEATURE_AWAITS ? 2 : 0);
}

HOOK_CALL(void, note_limit, const char *text)
{
    record_limit((struct notice_scope){.with = HOOK_FEATURES}, text);
}

HOOK_CALL(struct operation_name *, name, const char *text)
{
    return operation_name_of(text);
}

HOOK_CALL(uint64_t, begin, struct operation_name *route, uint64_t trace_high, uint64_t trace_low,
          uint64_t allocated)
{
    return operation_begin(route ? route : &route_not_yet_known,
                           (struct trace_id){trace_high, trace_low}, allocated);
}

HOOK_CALL(void, switch, uint64_t operation, uint64_t resumed, uint64_t allocated)
{
    operation_switch(operation, resumed, allocated);
}

HOOK_CALL(void, set_route, uint64_t operation, struct operation_name *route)
{
    operation_set_route(operation, route);
}

HOOK_CALL(void, end, uint64_t operation, int32_t status, uint64_t allocated)
{
    operation_end(operation, status, allocated);
}

HOOK_CALL(uint64_t, begin_span, const struct operation_name *name, int32_t kind, uint64_t parent,
          const char *peer)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    return record_async_span_begin(hook.runtime, &caller,
                                   (struct span_start){name, (enum span_kind)kind, parent, peer});
}

HOOK_CALL(void, end_span, uint64_t span, int32_t status)
{
    record_async_span_end(span, status);
}

HOOK_CALL(void, serve_awaits, void *wants_await, void *take_await)
{
    hook_await_methods.take_await = take_await;
    hook_await_methods.wants_await = wants_await;
}

HOOK_CALL(uint32_t, draw_await, void)
{
    return await_draw_weight();
}

HOOK_CALL(uint64_t, begin_await, const struct operation_name *awaited, uint32_t weight)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    return record_await_begin(hook.runtime, &caller, awaited, weight);
}

HOOK_CALL(void, skip_await, void)
{
    await_skip();
}

HOOK_CALL(void, end_await, uint64_t await)
{
    record_await_end(await);
}

/* It also sleeps until the next reading is due. A managed sleep would be recorded as a wait. */
HOOK_CALL(void, report_pool, int64_t threads, int64_t busy, int64_t queued)
{
    record_thread_pool(threads, busy, queued);
    clock_wait(&hook.pool_watcher_wake, clock_ns(CLOCK_MONOTONIC) + POOL_READING_INTERVAL_NS);
}

HOOK_CALL(void, wake_pool_watcher, void)
{
    sem_post(&hook.pool_watcher_wake);
}
