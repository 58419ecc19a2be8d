/* The event clock: the CPU's counter where that is trustworthy, else CLOCK_MONOTONIC. */
#ifndef PROFILER_BASE_CLOCK_H
#define PROFILER_BASE_CLOCK_H

#include "arch/arch.h"
#include "format/chunk.h"
#include "profiler/base/attributes.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

struct event_clock {
    bool from_counter;
    unsigned shift; /* low bits finer than a tick, which would only be noise to compress */
};
extern INTERNAL struct event_clock event_clock;

/* Allocation times have a resolution of 10 ms: the writer advances this counter that often, and an
 * allocation reads the clock only when the counter has changed. */
#define COARSE_TICK_NS (10 * NS_PER_MS)
extern INTERNAL _Atomic uint32_t coarse_tick;

void clock_init(void); /* once for the process */
uint64_t clock_ns(clockid_t clock);
struct clock_pair clock_read_pair(void);

static inline uint64_t clock_ticks(void)
{
    uint64_t count = LIKELY(event_clock.from_counter) ? arch_counter() : clock_ns(CLOCK_MONOTONIC);
    return count >> event_clock.shift;
}

static inline struct timespec clock_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

/* A thread's CPU clock. pthread_getcpuclockid() needs a handle that is certain to be live, so this
 * builds the kernel's encoding of the clock from the thread's id. */
static inline clockid_t clock_of_thread(pid_t tid)
{
    enum {
        SCHEDULER_TIME = 2,
        PER_THREAD = 4,
        FLAG_BITS = 3
    };
    return (clockid_t)(~(unsigned)tid << FLAG_BITS | PER_THREAD | SCHEDULER_TIME);
}

void clock_sleep(uint64_t ns);

/* Waits for a post or for that CLOCK_MONOTONIC time, and then uses up all posts so far. */
void clock_wait(sem_t *semaphore, uint64_t deadline_ns);

#endif
