/* The thread that calls the runtime of its own accord: it forces collections for heap shots, and
 * reads counters. It runs only if the options call for that. */
#ifndef PROFILER_SESSION_RUNTIME_WORKER_H
#define PROFILER_SESSION_RUNTIME_WORKER_H

#include "profiler/runtime/runtime.h"

void runtime_worker_start(void);
void runtime_worker_stop(void);
bool runtime_worker_release(void); /* returns false if it is still in the runtime */

/* For when a heap shot has been requested. Any context. */
void runtime_worker_wake(void);

/* The worker calls RUNTIME only between these two calls. */
void runtime_worker_use_runtime(const struct runtime *runtime);

/* Waits for any call that is under way. */
void runtime_worker_leave_runtime(const struct runtime *runtime);

#endif
