/* A timer for each thread and kind of sample. All of them run on the thread's own CPU clock, so a
 * thread that sleeps is never signalled. All of this is for ordinary contexts. */
#ifndef PROFILER_SAMPLING_TIMERS_H
#define PROFILER_SAMPLING_TIMERS_H

#include "profiler/base/process.h"
#include "profiler/sampling/capture.h"

void timers_start(void);

/* Deletes every timer, and reports the CPU time that no sample covers. */
void timers_stop(void);

/* For the child of a fork, which has no timers and may find the lock held. */
void timers_abandon(void);

/* For after samples were stopped or started. */
void timers_follow_switches(void);

/* Shifts the timers that have ticked since the last call, which could otherwise stay in step with a
 * program that repeats itself, and always find it at the same point. */
void timers_break_step(void);

/* None of the threads is added or removed meanwhile. */
void timers_each_wall_source(void (*visit)(struct sample_source *source));

/* Names in the log again the threads that only the timers know. */
void timers_restate(void);

/* The id under which the calling thread was discovered, or 0. */
uint32_t timers_discovered_id(void);

/* For the calling thread, as the recorder attaches and detaches it. */
void timers_add_self(uint32_t thread, struct address_range stack);
void timers_remove_self(void);

/* Finds the threads that the runtime never reports, such as the collector's workers, which have
 * COLLECTOR_NAME unless that is null. */
void timers_discover(const char *collector_name);

/* For a sample of a thread that may be such a one: names it in the log, and finds its stack. */
void timers_acquaint(const struct raw_sample *sample);

#endif
