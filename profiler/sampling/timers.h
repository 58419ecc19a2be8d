/* A timer for each thread and kind of sample. All of them run on the thread's own CPU clock, so a
 * thread that sleeps is never signalled. A new thread's timers fire at every tick of the kernel,
 * and its time is shared with other new threads; time_pool.h tells why.
 *
 * The timers hang from the registry of threads, whose lock guards them. All of this is for ordinary
 * contexts, and takes that lock unless it says otherwise. */
#ifndef PROFILER_SAMPLING_TIMERS_H
#define PROFILER_SAMPLING_TIMERS_H

#include "profiler/base/process.h"
#include "profiler/core/thread_state.h"
#include "profiler/sampling/capture.h"

/* Gives timers to every thread in the registry, and to those that are added later. */
void timers_start(void);

/* Deletes every timer, and reports the CPU time that no sample covers. */
void timers_stop(void);

/* Frees the copies of stacks that were kept for the wall clock. The sampler's thread must have
 * ended. */
void timers_release(void);

/* For after samples were stopped or started, or their rate has changed. */
void timers_follow_switches(void);

/* Shifts the timers that have ticked since the last call. They could otherwise stay in step with a
 * program that repeats itself, and always find it at the same point. Threads that are no longer new
 * go from every tick to one signal in each period. */
void timers_shift_phase(void);

/* None of the threads is added or removed meanwhile. */
void timers_each_wall_source(void (*visit)(struct sample_source *source));

/* The caller of the rest holds the registry's lock. */

bool timers_are_running(void);

/* Looks again at how many timers the user's limit on pending signals leaves room for. */
void timers_count_spare(void);

/* For a thread that has timers. Its samples copy only what lies within STACK. */
void timers_set_stack(struct thread *thread, struct address_range stack);

/* Returns null if the thread has no timer. */
struct sample_source *timers_any_source(const struct thread *thread);

/* Names a discovered thread in the log, unless that has been done. */
void timers_put_thread_in_log(struct thread *thread);

#endif
