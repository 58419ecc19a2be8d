/* The thread that acts of its own accord: it forces collections for heap shots, and reads counters.
 * It runs only if the options call for that. */
#ifndef PROFILER_SESSION_RUNTIME_WORKER_H
#define PROFILER_SESSION_RUNTIME_WORKER_H

#include "profiler/runtime/runtime.h"

void agent_start(void);
void agent_finish(void);

/* For when a heap shot has been requested. Any context. */
void agent_wake(void);

/* The agent calls RUNTIME from the first until the second, which waits for any call under way and
 * meanwhile calls YIELD, so that a collection can get on. */
void agent_use_runtime(const struct runtime *runtime);
void agent_leave_runtime(void (*yield)(void));

#endif
