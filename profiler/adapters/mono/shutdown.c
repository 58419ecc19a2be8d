#include "profiler/adapters/mono/shutdown.h"

#include "profiler/adapters/mono/metadata.h"
#include "profiler/base/helper_thread.h"
#include "profiler/core/epoch.h"
#include "profiler/events/events.h"
#include "profiler/heap/schedule.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/capture.h"
#include "profiler/session/ending.h"
#include "profiler/session/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LAST_WORK_LIMIT_NS (60 * NS_PER_SECOND) /* a shot of a large heap takes its time */

static void do_last_work(void);

static struct {
    MonoProfilerHandle handle;
    atomic_bool has_shutdown_begun;
    _Atomic pid_t exiting_thread; /* the one that waits for the last work; 0 before that */
    _Atomic uint64_t held_until_ns;
    struct helper_thread last_worker;
} end = {.last_worker = {.name = "logprof-shot", .run = do_last_work}};

/* Mono sets this flag when Main has returned or Environment.Exit is called, also inside .NET. */
static bool has_ended_in_order(void)
{
    return mono.runtime_is_shutting_down && mono.runtime_is_shutting_down();
}

/* Mono sets one of these exit codes for such an exception, but a program may choose them too. */
bool mono_has_unhandled_exception(void)
{
    int32_t code = mono.environment_exitcode_get ? mono.environment_exitcode_get() : 0;
    return (code == 1 || code == 255) && !has_ended_in_order();
}

/* A stretch of code during which no collection waits for the calling thread. */
struct safe_region {
    void *stack; /* Mono takes its address for the end of the thread's stack */
    void *unsafe_cookie;
    void *safe_cookie;
    bool is_entered;
};

/* Mono aborts if the thread is in such a region already, as it is in native code. So it first
 * leaves any that it is in. A thread without a domain is not in the runtime at all. */
static void enter_safe_region(struct safe_region *region)
{
    region->is_entered = mono.domain_get();
    if (!region->is_entered)
        return;
    region->unsafe_cookie = mono.threads_enter_gc_unsafe_region(&region->stack);
    region->safe_cookie = mono.threads_enter_gc_safe_region(&region->stack);
}

/* Waits for any collection that is under way. */
static void leave_safe_region(struct safe_region *region)
{
    if (!region->is_entered)
        return;
    mono.threads_exit_gc_safe_region(region->safe_cookie, &region->stack);
    mono.threads_exit_gc_unsafe_region(region->unsafe_cookie, &region->stack);
}

/* Unprofiled, the process would be gone by now. So other threads wait here for its end, rather than
 * exit with another status or clean up the runtime. The wait has a limit, as a later exit handler
 * may be waiting for them. */
static void hold_if_another_exits(void)
{
    if (!end.exiting_thread || end.exiting_thread == gettid())
        return;
    struct safe_region region;
    enter_safe_region(&region);
    while (clock_ns(CLOCK_MONOTONIC) < end.held_until_ns)
        clock_sleep(10 * NS_PER_MS);
    leave_safe_region(&region);
}

/* The finalizers of what the last collection finds could print, or call a library that an earlier
 * exit handler has closed. */
static void on_finalizing(MonoProfiler *profiler UNUSED, MonoObject *object UNUSED)
{
    hold_if_another_exits();
}

static void on_shutdown_begin(MonoProfiler *profiler UNUSED)
{
    end.has_shutdown_begun = true;
    hold_if_another_exits();
    end.held_until_ns = 0; /* a later exit handler is shutting down, and waits for finalizers */
    runtime_is_shutting_down(&mono_runtime);
}

/* Finalizers, a collection and thread exits still come after runtime_shutdown_begin. */
static void on_shutdown_end(MonoProfiler *profiler UNUSED)
{
    runtime_has_shut_down();
}

static void do_last_work(void)
{
    mono_runtime.attach_helper_thread();
    helper_thread_park_when_done();
    runtime_is_shutting_down(&mono_runtime);
}

/* A signal handler may have interrupted the runtime or malloc() anywhere. Its mark is that the
 * signal is blocked. A thread that blocks signals for another reason may be one that the collector
 * cannot stop. */
static bool may_be_in_signal_handler(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return !has_ended_in_order() && !sigisemptyset(&blocked);
}

/* The collection runs on a thread of ours, as any thread of the program could also start one now.
 * That leaves this thread free to give up. Returns null, or why the work is not done. */
static const char *await_last_work(void)
{
    if (thread_activity == ACTIVITY_COLLECTION)
        return "the program exited in the middle of a collection";
    if (mono_has_unhandled_exception()) /* the other threads must not run on */
        return "the program died of an exception";
    if (may_be_in_signal_handler())
        return "exit() was called in a signal handler, or with signals blocked";
    if (!MONO_HAS_ALL(MONO_THREAD_STATE_FUNCTIONS) || !mono_can_attach_helper_threads() ||
        !mono.set_gc_finalizing_object)
        return "the runtime did not shut down";

    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + LAST_WORK_LIMIT_NS;
    end.held_until_ns = deadline_ns + ENDING_LIMIT_NS;
    end.exiting_thread = gettid();
    if (end.has_shutdown_begun || atexit(hold_if_another_exits) != 0)
        return "the runtime did not shut down";
    mono.set_gc_finalizing_object(end.handle, on_finalizing);
    struct safe_region region;
    enter_safe_region(&region);
    bool has_started = helper_thread_start(&end.last_worker) == 0;
    while (helper_thread_is_running(&end.last_worker)) {
        if (clock_ns(CLOCK_MONOTONIC) >= deadline_ns) /* leaving the region could take for ever */
            return "the runtime did not collect within a minute";
        clock_sleep(NS_PER_MS);
    }
    leave_safe_region(&region);
    end.held_until_ns = clock_ns(CLOCK_MONOTONIC) + ENDING_LIMIT_NS;
    return has_started ? NULL : "a thread could not be started";
}

/* The root domain is gone once a runtime has been cleaned up. */
static void on_exit_of_process(void)
{
    if (end.has_shutdown_begun || !epochs_running() || !mono.get_root_domain())
        return;
    bool is_shot_due = is_recording(FEATURE_HEAPSHOT_ON_SHUTDOWN) || schedule_is_pending();
    if (!is_shot_due && !is_recording(FEATURE_HEAPSHOT | FEATURE_COUNTER))
        return;
    int host_errno = errno;
    const char *obstacle = await_last_work();
    if (obstacle && is_shot_due) {
        char text[160];
        snprintf(text, sizeof text, "there is no heap shot of the end, as %s", obstacle);
        record_notice(text);
    }
    errno = host_errno;
}

/* The recorder's own exit handler is older than this one, and so finishes the log after it. */
void mono_expect_shutdown(void)
{
    if (atexit(on_exit_of_process) != 0)
        record_notice("memory ran out, so an exit without a shutdown gets no last heap shot");
}

bool mono_listen_to_shutdown(MonoProfilerHandle handle)
{
    end.handle = handle;
    (void)MONO_LISTEN(handle, runtime_shutdown_end, on_shutdown_end);
    return MONO_LISTEN(handle, runtime_shutdown_begin, on_shutdown_begin);
}
