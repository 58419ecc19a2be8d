/* ReadyToRun code, which the runtime does not report, but names when asked. */
#ifndef PROFILER_ADAPTERS_CORECLR_PRECOMPILED_H
#define PROFILER_ADAPTERS_CORECLR_PRECOMPILED_H

#include "profiler/runtime/runtime.h"

/* These are find_code() and find_precompiled_code() of struct runtime. */
bool precompiled_find(uintptr_t pc, struct code_info *code);
bool precompiled_find_for_sampler(const char *path, uintptr_t pc, struct code_info *code);

/* Call this once the program is stopped, to wait for the sampler's look-up to end. The runtime then
 * frees the old versions of its tables, and cannot know that the sampler's thread is still reading
 * one. */
void precompiled_await_sampler(void);

#endif
