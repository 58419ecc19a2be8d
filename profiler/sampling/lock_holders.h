/* Samples what the holders of locks do while other threads wait for them.
 *
 * A wait alerts the sampler thread, which then looks at all waits about 100 times a second, and
 * less often as they grow old. Each look stands for the waiting since the last. The holder is read
 * from the lock each time, as it may change during a wait. Its stack comes from one of three
 * places:
 *
 * - If it is in a wait that the log has, that wait's stack is used.
 * - If it is blocked otherwise, its stack is copied as for the wall clock.
 * - If it runs, the time is kept until a signal of its own timer finds it holding that lock. */
#ifndef PROFILER_SAMPLING_LOCK_HOLDERS_H
#define PROFILER_SAMPLING_LOCK_HOLDERS_H

#include "profiler/core/thread_state.h"

/* Call this once the sampler thread has been started. */
void lock_holders_start(void);

/* For the calling THREAD, which begins to wait for LOCK. READ_HOLDER may be null. */
void lock_holders_note_wait(struct thread *thread, uint64_t lock, holder_reader *read_holder);

/* The rest is for the sampler thread. */

/* Returns the time of the next look, or LATEST_NS if that is sooner. */
uint64_t lock_holders_next_look(uint64_t latest_ns);

/* Does nothing unless a look is due. */
void lock_holders_look(void);

void lock_holders_stop(void);

#endif
