/* The suspensions of async methods. Each costs a stack walk, so only about a thousand a second are
 * taken. An operation's are taken all or not at all, which keeps its chains of callers whole. */
#ifndef PROFILER_EVENTS_AWAITS_H
#define PROFILER_EVENTS_AWAITS_H

#include "arch/arch.h"
#include "profiler/base/clock.h"
#include "profiler/events/operation_names.h"

/* For a method that is about to suspend on the calling thread. Returns how many awaits this one is
 * to stand for, or 0 if it is not to be recorded. It never blocks. */
uint32_t await_draw_weight(void);

/* Returns the await's id, or 0. AWAITED names a class. Ordinary context. */
uint64_t record_await_begin(const struct runtime *runtime, const struct arch_frame *caller,
                            const struct operation_name *awaited, uint32_t weight);
void record_await_end(uint64_t await);

/* For an await outside operations that was drawn, but is not worth recording. It still lowers the
 * rate, as looking at it has a cost too. */
void await_skip(void);

/* A helper thread calls this at this interval, to raise the rates that the load has left room for.
 */
#define AWAIT_REVIEW_INTERVAL_NS (250 * NS_PER_MS)
void awaits_review_rates(void);

#endif
