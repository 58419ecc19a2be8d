#include "profiler/base/pause_clock.h"

#include "profiler/base/clock.h"

/* With this bit, the word is the time at which the clock stands. Without it, the word is the sum of
 * all pauses. */
#define IS_STOPPED (UINT64_C(1) << 63)

static _Atomic uint64_t state;

void pause_clock_stop(void)
{
    uint64_t paused_ns = state;
    if (!(paused_ns & IS_STOPPED))
        state = (clock_ns(CLOCK_MONOTONIC) - paused_ns) | IS_STOPPED;
}

void pause_clock_resume(void)
{
    uint64_t word = state;
    if (word & IS_STOPPED)
        state = clock_ns(CLOCK_MONOTONIC) - (word & ~IS_STOPPED);
}

uint64_t pause_clock_at(uint64_t wall_ns)
{
    uint64_t word = atomic_load_explicit(&state, memory_order_relaxed);
    return word & IS_STOPPED ? word & ~IS_STOPPED : wall_ns - word;
}
