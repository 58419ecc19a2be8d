#include "profiler/session/runtime_worker.h"

#include "profiler/base/helper_thread.h"
#include "profiler/base/message.h"
#include "profiler/core/epoch.h"
#include "profiler/events/events.h"
#include "profiler/heap/schedule.h"
#include "profiler/options/settings.h"
#include "profiler/runtime/runtime_guard.h"

#define COUNTER_INTERVAL_NS NS_PER_SECOND
#define IDLE_NS (60 * NS_PER_SECOND)
#define LEAVE_LIMIT_NS (60 * NS_PER_SECOND) /* a shot of a large heap takes its time */

static struct {
    sem_t wake;
    struct runtime_loan loan;
    atomic_bool running;
    uint64_t last_shot_ns; /* by the clock */
    uint64_t next_counters_ns;
    uint32_t counters_epoch; /* plus one; the first reading in each epoch is a full one */
} agent;

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The interval runs from the end of a shot, so that slow shots cannot starve the program. */
static uint64_t take_shots(const struct runtime *runtime)
{
    uint64_t interval_ns = settings.shot_interval_ms * NS_PER_MS;
    bool due = interval_ns && clock_ns(CLOCK_MONOTONIC) >= agent.last_shot_ns + interval_ns;
    if (due && is_recording(FEATURE_HEAPSHOT))
        schedule_request();
    if (schedule_is_owed())
        schedule_force(runtime->collect);
    if (due)
        agent.last_shot_ns = clock_ns(CLOCK_MONOTONIC);
    return interval_ns ? agent.last_shot_ns + interval_ns : UINT64_MAX;
}

static uint64_t read_counters(const struct runtime *runtime)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (!(settings.features & FEATURE_COUNTER))
        return UINT64_MAX;
    if (now < agent.next_counters_ns)
        return agent.next_counters_ns;
    if (is_recording(FEATURE_COUNTER)) {
        uint32_t epoch = epoch_current_number() + 1;
        runtime->report_counters(epoch != agent.counters_epoch);
        agent.counters_epoch = epoch;
    }
    return agent.next_counters_ns = now + COUNTER_INTERVAL_NS;
}

static bool needs_runtime(void)
{
    return settings.features & (FEATURE_HEAPSHOT | FEATURE_CONTROL | FEATURE_COUNTER);
}

static void *run_agent(void *unused)
{
    while (agent.running && epochs_running()) {
        uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + IDLE_NS;
        const struct runtime *runtime = loan_borrow(&agent.loan);
        if (runtime) {
            deadline = earlier(deadline, take_shots(runtime));
            deadline = earlier(deadline, read_counters(runtime));
        }
        loan_return(&agent.loan);
        clock_wait(&agent.wake, deadline);
    }
    loan_outlast(&agent.loan);
    return unused;
}

void agent_start(void)
{
    if (!needs_runtime())
        return;
    pthread_t thread;
    sem_init(&agent.wake, 0, 0);
    agent.last_shot_ns = clock_ns(CLOCK_MONOTONIC);
    agent.running = true;
    if (helper_thread_start(&thread, "logprof-agent", run_agent) == 0) {
        pthread_detach(thread);
        return;
    }
    static const char text[] =
        "a thread could not be started, so counters and forced heap shots are off";
    agent.running = false;
    message("%s", text);
    record_notice(text);
}

void agent_finish(void)
{
    agent.loan.offered = NULL;
    if (atomic_exchange(&agent.running, false))
        sem_post(&agent.wake);
}

void agent_wake(void)
{
    if (agent.running)
        sem_post(&agent.wake);
}

void agent_use_runtime(const struct runtime *runtime)
{
    agent.loan.offered = runtime;
    agent_wake();
}

void agent_leave_runtime(void (*yield)(void))
{
    agent.loan.offered = NULL;
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + LEAVE_LIMIT_NS;
    while (agent.loan.in_use && epochs_running() && clock_ns(CLOCK_MONOTONIC) < deadline) {
        yield();
        clock_sleep(NS_PER_MS);
    }
}
