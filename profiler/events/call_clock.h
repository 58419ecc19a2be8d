/* The time of a call or return. Reading the clock is most of the cost of one, so a thread that has
 * long been making millions a second goes by a beat instead, which a thread of ours advances.
 *
 * Each step of the beat falls to the call that is open just then, as a sample would. Beats are
 * independent of the program, so that is unbiased. A thread goes back to the clock when its calls
 * thin out, when the beat is late, or when another kind of event reads the clock for it. */
#ifndef PROFILER_EVENTS_CALL_CLOCK_H
#define PROFILER_EVENTS_CALL_CLOCK_H

#include "profiler/core/thread.h"

extern INTERNAL struct call_beat {
    _Alignas(CACHE_LINE_SIZE) _Atomic uint64_t ticks; /* never 0 */
} call_beat;

/* Does nothing unless the options allow the beat. */
void call_clock_start(void);

uint64_t call_ticks_slowly(struct thread *thread);

/* Whether call_ticks() would return UNTIMED, and do nothing but count the event. */
static ALWAYS_INLINE bool call_is_untimed(const struct thread *thread)
{
    const struct call_pace *pace = &thread->calls.pace;
    return (pace->events + 1) % CALL_PACE_BATCH != 0 &&
           pace->beat == atomic_load_explicit(&call_beat.ticks, memory_order_relaxed);
}

static ALWAYS_INLINE uint64_t call_ticks(struct thread *thread)
{
    struct call_pace *pace = &thread->calls.pace;
    if (LIKELY(++pace->events % CALL_PACE_BATCH != 0)) {
        if (LIKELY(pace->beat == atomic_load_explicit(&call_beat.ticks, memory_order_relaxed)))
            return UNTIMED;
        if (!pace->beat)
            return clock_ticks();
    }
    return call_ticks_slowly(thread);
}

#endif
