/* The internal calls behind Mono.Profiler.Log.LogProfiler. */
#ifndef PROFILER_STOCK_MANAGED_H
#define PROFILER_STOCK_MANAGED_H

#include "profiler/stock/options.h"

/* For when the runtime has started. ON_CHANGE runs after each change, one at a time. */
void stock_serve_managed_code(struct stock_switches switches, void (*on_change)(void));

#endif
