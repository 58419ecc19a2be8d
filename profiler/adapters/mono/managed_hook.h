/* Runs the managed hook on Mono. */
#ifndef PROFILER_ADAPTERS_MONO_MANAGED_HOOK_H
#define PROFILER_ADAPTERS_MONO_MANAGED_HOOK_H

/* For when the runtime has been initialized. Does nothing unless the options need the hook. */
void mono_start_hook(void);

#endif
