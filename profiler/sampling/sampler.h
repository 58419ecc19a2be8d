/* The thread that walks and names captured samples, and writes them to the log.
 *
 * It may block inside the runtime, on a lock whose owner waits for a collection that in turn waits
 * for the caller. So every function here waits for it only so long. */
#ifndef PROFILER_SAMPLING_SAMPLER_H
#define PROFILER_SAMPLING_SAMPLER_H

#include "profiler/runtime/runtime.h"

/* Does nothing unless the options ask for samples. Tells the user if it fails. */
void sampler_start(void);
void sampler_finish(void);

/* Threads whose NAME matches, by fnmatch(), and which the runtime does not report, only collect. */
void sampler_name_collector_threads(const char *name);

/* From and until these calls, the sampler asks RUNTIME about precompiled code. */
void sampler_use_runtime(const struct runtime *runtime);
void sampler_leave_runtime(void);

/* Lets the samples taken so far be named, before the code that they are in goes away. */
void sampler_catch_up(void);

#endif
