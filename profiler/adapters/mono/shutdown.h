/* The end of a program on Mono: the runtime's shutdown, or an exit() without one.
 *
 * The Mono inside .NET never shuts down, and nor does any other in a host that leaves out
 * mono_jit_cleanup(). The last heap shot and the last counters are then taken in exit(), where the
 * runtime is still alive. */
#ifndef PROFILER_ADAPTERS_MONO_SHUTDOWN_H
#define PROFILER_ADAPTERS_MONO_SHUTDOWN_H

#include "profiler/adapters/mono/api.h"

/* Returns false if the runtime would not tell when helper threads must stop calling it. */
bool mono_listen_to_shutdown(MonoProfilerHandle handle);

/* For when the runtime has started. */
void mono_expect_shutdown(void);

/* For the thread that calls exit(): whether such an exception is the reason. Any context. */
bool mono_has_unhandled_exception(void);

#endif
