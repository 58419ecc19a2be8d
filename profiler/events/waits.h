/* The waits of the calling thread: for a contended lock, and for anything else. As in events.h,
 * these are for ordinary callbacks, and CALLER is where the stack walk starts. */
#ifndef PROFILER_EVENTS_WAITS_H
#define PROFILER_EVENTS_WAITS_H

#include "profiler/events/events.h"

struct contended_lock {
    const void *class_key;
    const void *object;
    uint64_t id;                /* stays the same while the object lives; 0 if there is none */
    pid_t holder;               /* 0 if unknown */
    holder_reader *read_holder; /* null if the holder cannot be followed */
};

void record_lock_wait(const struct runtime *runtime, const struct contended_lock *lock,
                      const struct arch_frame *caller);
void record_lock_end(bool acquired);

/* For the option `waits`. Waits do not nest: one that begins ends the one before it, and an end
 * without a wait is ignored. */
void record_wait_begin(const struct runtime *runtime, const struct arch_frame *caller);
void record_wait_end(void);

#endif
