#include "profiler/session/cpu_pressure.h"

#include "profiler/base/cpu_quota.h"
#include "profiler/base/cpu_waits.h"
#include "profiler/base/helper_thread.h"
#include "profiler/core/epoch.h"
#include "profiler/options/settings.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#define READING_INTERVAL_NS NS_PER_SECOND
#define LONGEST_INTERVAL_NS (10 * NS_PER_SECOND)
#define IDLE_LIMIT_NS (20 * NS_PER_MS)
#define LOCK_LIMIT_NS (500 * NS_PER_MS)

enum {
    READINGS_PER_SEARCH = 10, /* a quota can be changed, and a process moved to another cgroup */
    REST_FACTOR = 1000,       /* with thousands of threads, readings become rarer */
    CPU_LIMIT = 8192,
};

/* The lock is taken before the epoch lock. */
static struct {
    pthread_mutex_t lock;
    atomic_bool is_on;
    struct cpu_quota quota;
    struct cpu_pressure_row unwritten;
    uint64_t last_ticks;
    uint64_t next_ns;
    unsigned reading_count;
} pressure = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The main thread stands for the process, as it does for taskset. */
static uint64_t count_usable_cpus(void)
{
    cpu_set_t cpus[CPU_LIMIT / CPU_SETSIZE];
    return sched_getaffinity(getpid(), sizeof cpus, cpus) == 0
               ? (uint64_t)CPU_COUNT_S(sizeof cpus, cpus)
               : 0;
}

/* At the end this may run in exit(), on a thread that holds the lock itself. */
static bool lock_epoch_briefly(void)
{
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + LOCK_LIMIT_NS;
    while (!epoch_try_lock()) {
        if (!epochs_running() || clock_ns(CLOCK_MONOTONIC) > deadline_ns)
            return false;
        clock_sleep(NS_PER_MS);
    }
    return true;
}

static void add_reading(struct cpu_pressure_row *row)
{
    struct cpu_waits waits;
    if (cpu_waits_take(&waits)) {
        row->cpu_ns += waits.cpu_ns;
        /* This field is optional, and so holds its value plus one. */
        row->waited_ns = (row->waited_ns ? row->waited_ns : 1) + waits.waited_ns;
    }
    struct throttling throttling = cpu_quota_take(&pressure.quota);
    row->quota_us = throttling.quota_us;
    row->period_us = throttling.period_us;
    row->periods += throttling.periods;
    row->throttled_periods += throttling.throttled_periods;
    row->throttled_ns += throttling.throttled_ns;
    row->cpu_count = count_usable_cpus();
    uint64_t now = clock_ticks();
    row->idle += row->span;
    row->span = now > pressure.last_ticks ? now - pressure.last_ticks : 0;
    pressure.last_ticks = now;
}

/* An idle program's log must not grow, so small readings are left to add up. While samples are
 * stopped, what is read is dropped. */
static void write_reading(bool is_last)
{
    struct cpu_pressure_row *row = &pressure.unwritten;
    add_reading(row);
    if (is_recording(FEATURE_SAMPLE | FEATURE_WALL_SAMPLE)) {
        bool is_idle = row->cpu_ns + row->waited_ns + row->throttled_ns < IDLE_LIMIT_NS;
        if ((is_idle && !is_last) || !lock_epoch_briefly())
            return;
        epoch_unlock_after(
            stream_put_cpu_pressure(epoch_shared_stream(), pressure.last_ticks, *row));
    }
    *row = (struct cpu_pressure_row){0};
}

void cpu_pressure_start(void)
{
    if (!(settings.features & (FEATURE_SAMPLE | FEATURE_WALL_SAMPLE)))
        return;
    cpu_quota_find(&pressure.quota, "/proc/self");
    cpu_waits_start();
    pressure.unwritten = (struct cpu_pressure_row){0};
    pressure.last_ticks = clock_ticks();
    pressure.next_ns = clock_ns(CLOCK_MONOTONIC) + READING_INTERVAL_NS;
    pressure.is_on = true;
}

uint64_t cpu_pressure_write_if_due(void)
{
    if (!pressure.is_on)
        return NO_DEADLINE;
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (now < pressure.next_ns)
        return pressure.next_ns;
    uint64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (pthread_mutex_trylock(&pressure.lock) == 0) {
        if (pressure.is_on)
            write_reading(false);
        if (pressure.is_on && ++pressure.reading_count % READINGS_PER_SEARCH == 0)
            cpu_quota_find(&pressure.quota, "/proc/self");
        pthread_mutex_unlock(&pressure.lock);
    }
    uint64_t rest_ns = (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns) * REST_FACTOR;
    if (rest_ns > LONGEST_INTERVAL_NS)
        rest_ns = LONGEST_INTERVAL_NS;
    pressure.next_ns = now + (rest_ns > READING_INTERVAL_NS ? rest_ns : READING_INTERVAL_NS);
    return pressure.next_ns;
}

void cpu_pressure_stop(void)
{
    struct timespec deadline = clock_timespec(clock_ns(CLOCK_REALTIME) + LOCK_LIMIT_NS);
    if (atomic_exchange(&pressure.is_on, false) &&
        pthread_mutex_timedlock(&pressure.lock, &deadline) == 0) {
        write_reading(true);
        pthread_mutex_unlock(&pressure.lock);
    }
    cpu_waits_stop();
}
