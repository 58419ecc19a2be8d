/* The internal calls behind Mono.Profiler.Log.LogProfiler. */
#ifndef PROFILER_ADAPTERS_MONO_LOG_MANAGED_H
#define PROFILER_ADAPTERS_MONO_LOG_MANAGED_H

#include "profiler/adapters/mono_log/options.h"

/* For when the runtime has started. ON_CHANGE runs after each change, one at a time. */
void stock_serve_managed_code(struct stock_switches switches, void (*on_change)(void));

#endif
