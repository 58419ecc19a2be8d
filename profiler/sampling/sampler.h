/* The thread that walks and names captured samples, and writes them to the log.
 *
 * It may block inside the runtime, on a lock whose owner waits for a collection that in turn waits
 * for the caller. So every function here waits for it only so long. */
#ifndef PROFILER_SAMPLING_SAMPLER_H
#define PROFILER_SAMPLING_SAMPLER_H

#include "profiler/runtime/runtime.h"

/* Does nothing unless the options ask for samples. Tells the user if it fails. */
void sampler_start(void);
bool sampler_is_running(void);

/* Writes the samples that are left, and stops the timers. */
void sampler_stop(void);

/* Returns false if a thread of the sampler is still at work. */
bool sampler_release(void);

/* PATTERN matches, by fnmatch(), the names of the collector's threads, which the runtime never
 * reports. */
void sampler_name_collector_threads(const char *pattern);

/* Between these two calls, the sampler asks RUNTIME about precompiled code. */
void sampler_use_runtime(const struct runtime *runtime);
void sampler_leave_runtime(void);

/* Lets the samples taken so far be named, before the code that they are in goes away. */
void sampler_catch_up(void);

#endif
