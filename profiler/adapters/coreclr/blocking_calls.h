/* The option `waits`. All of the core library's ways to block come down to a few methods, and the
 * calls of those get hooks. The runtime's own events for waits begin with .NET 9, and leave sleeps
 * out. */
#ifndef PROFILER_ADAPTERS_CORECLR_BLOCKING_CALLS_H
#define PROFILER_ADAPTERS_CORECLR_BLOCKING_CALLS_H

#include "profiler/adapters/coreclr/il_patches.h"

/* Call this in Initialize() to ask for the hooks. */
void blocking_calls_listen(void);

/* Call this when the core library has been loaded. */
void blocking_calls_report(const struct core_library *library);

#endif
