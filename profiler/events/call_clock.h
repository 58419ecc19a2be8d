/* The time of a call or return. Reading the clock is most of what recording one costs. So a thread
 * that has long been making millions of calls a second takes its times from the call tick instead,
 * which a helper thread sets to the clock about every 0.5 ms.
 *
 * Each step of the tick is charged to the call that is open just then, as a sample would be. The
 * steps are independent of the program, so that is unbiased. A thread goes back to the clock when
 * its calls thin out, when the tick is late, or when another kind of event reads the clock. */
#ifndef PROFILER_EVENTS_CALL_CLOCK_H
#define PROFILER_EVENTS_CALL_CLOCK_H

#include "profiler/core/thread.h"
#include "profiler/options/options.h"

extern INTERNAL struct call_tick {
    _Alignas(CACHE_LINE_SIZE) _Atomic uint64_t ticks; /* never 0 */
} call_tick;

/* Does nothing unless the options record calls and allow the tick. */
void call_clock_start(const struct options *options);
void call_clock_stop(void);
bool call_clock_release(void);

uint64_t call_ticks_slowly(struct thread *thread);

/* Whether call_ticks() would return UNTIMED, and do nothing but count the event. */
static ALWAYS_INLINE bool call_is_untimed(const struct thread *thread)
{
    const struct call_pace *pace = &thread->calls.pace;
    return (pace->events + 1) % CALL_PACE_BATCH != 0 &&
           pace->seen_tick == atomic_load_explicit(&call_tick.ticks, memory_order_relaxed);
}

static ALWAYS_INLINE uint64_t call_ticks(struct thread *thread)
{
    struct call_pace *pace = &thread->calls.pace;
    if (LIKELY(++pace->events % CALL_PACE_BATCH != 0)) {
        if (LIKELY(pace->seen_tick == atomic_load_explicit(&call_tick.ticks, memory_order_relaxed)))
            return UNTIMED;
        if (!pace->seen_tick)
            return clock_ticks();
    }
    return call_ticks_slowly(thread);
}

#endif
