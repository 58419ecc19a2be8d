/* Ends the calls that an exception unwinds, for which the runtime runs no hook. */
#ifndef PROFILER_ADAPTERS_CORECLR_UNWOUND_CALLS_H
#define PROFILER_ADAPTERS_CORECLR_UNWOUND_CALLS_H

/* Call this in Initialize(). */
void unwound_calls_listen(void);

#endif
