#include "profiler/base/clock.h"

enum {
    MONOTONIC_SHIFT = 9,
    PAIR_ATTEMPTS = 3
};

struct event_clock event_clock;
_Atomic uint32_t coarse_tick = 1;

void clock_init(void)
{
    event_clock.from_counter = arch_counter_usable(&event_clock.shift);
    if (!event_clock.from_counter)
        event_clock.shift = MONOTONIC_SHIFT;
}

uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* The thread may be preempted between the two clocks, so keep the tightest attempt. */
struct clock_pair clock_read_pair(void)
{
    struct clock_pair best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < PAIR_ATTEMPTS; i++) {
        uint64_t before = clock_ticks();
        uint64_t ns = clock_ns(CLOCK_MONOTONIC);
        uint64_t after = clock_ticks();
        if (after - before <= tightest) {
            tightest = after - before;
            best = (struct clock_pair){after, ns};
        }
    }
    return best;
}

void clock_sleep(uint64_t ns)
{
    struct timespec duration = clock_timespec(ns);
    nanosleep(&duration, NULL);
}

void clock_wait(sem_t *semaphore, uint64_t deadline_ns)
{
    struct timespec deadline = clock_timespec(deadline_ns);
    sem_clockwait(semaphore, CLOCK_MONOTONIC, &deadline);
    while (sem_trywait(semaphore) == 0)
        continue;
}
