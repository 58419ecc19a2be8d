#include "profiler/session/runtime_worker.h"

#include "profiler/base/helper_thread.h"
#include "profiler/base/message.h"
#include "profiler/core/epoch.h"
#include "profiler/events/events.h"
#include "profiler/heap/schedule.h"
#include "profiler/options/settings.h"
#include "profiler/runtime/runtime_guard.h"

#define COUNTER_INTERVAL_NS NS_PER_SECOND
#define LEAVE_LIMIT_NS (60 * NS_PER_SECOND) /* a shot of a large heap takes its time */

static void run_worker(void);

static struct {
    struct helper_thread thread;
    struct runtime_guard guard;
    uint64_t last_shot_ns; /* of those that the clock has asked for */
    uint64_t next_counters_ns;
    uint32_t counters_epoch; /* the serial of the last one in which all counters were written */
} worker = {.thread = {.name = "logprof-runtime", .run = run_worker}};

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The interval runs from the end of a shot, so that slow shots cannot starve the program. */
static uint64_t take_shots(const struct runtime *runtime)
{
    uint64_t interval_ns = settings.shot_interval_ms * NS_PER_MS;
    bool due = interval_ns && clock_ns(CLOCK_MONOTONIC) >= worker.last_shot_ns + interval_ns;
    if (due && is_recording(FEATURE_HEAPSHOT))
        schedule_request();
    if (schedule_is_pending())
        schedule_force(runtime->collect);
    if (due)
        worker.last_shot_ns = clock_ns(CLOCK_MONOTONIC);
    return interval_ns ? worker.last_shot_ns + interval_ns : NO_DEADLINE;
}

static uint64_t read_counters(const struct runtime *runtime)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (!(settings.features & FEATURE_COUNTER))
        return NO_DEADLINE;
    if (now < worker.next_counters_ns)
        return worker.next_counters_ns;
    if (is_recording(FEATURE_COUNTER)) {
        uint32_t epoch = epoch_current_serial();
        runtime->report_counters(epoch != worker.counters_epoch);
        worker.counters_epoch = epoch;
    }
    worker.next_counters_ns = now + COUNTER_INTERVAL_NS;
    return worker.next_counters_ns;
}

static bool needs_runtime(void)
{
    return settings.features & (FEATURE_HEAPSHOT | FEATURE_CONTROL | FEATURE_COUNTER);
}

static void run_worker(void)
{
    while (!helper_thread_should_end(&worker.thread) && epochs_running()) {
        uint64_t deadline = NO_DEADLINE;
        const struct runtime *runtime = runtime_guard_enter(&worker.guard);
        if (runtime) {
            deadline = take_shots(runtime);
            deadline = earlier(deadline, read_counters(runtime));
        }
        runtime_guard_leave(&worker.guard);
        helper_thread_wait(&worker.thread, deadline);
    }
}

void runtime_worker_start(void)
{
    static const char text[] =
        "a thread could not be started, so counters and forced heap shots are off";
    if (!needs_runtime())
        return;
    worker.last_shot_ns = clock_ns(CLOCK_MONOTONIC);
    worker.next_counters_ns = 0;
    if (helper_thread_start(&worker.thread) == 0)
        return;
    message("%s", text);
    record_notice(text);
}

void runtime_worker_stop(void)
{
    helper_thread_ask_to_end(&worker.thread);
}

bool runtime_worker_release(void)
{
    return helper_thread_join(&worker.thread);
}

void runtime_worker_wake(void)
{
    helper_thread_wake(&worker.thread);
}

void runtime_worker_use_runtime(const struct runtime *runtime)
{
    worker.guard.runtime = runtime;
    runtime_worker_wake();
}

void runtime_worker_leave_runtime(const struct runtime *runtime)
{
    worker.guard.runtime = NULL;
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + LEAVE_LIMIT_NS;
    while (worker.guard.in_use && is_tracking() && clock_ns(CLOCK_MONOTONIC) < deadline) {
        if (runtime->yield_to_collector)
            runtime->yield_to_collector();
        clock_sleep(NS_PER_MS);
    }
}
