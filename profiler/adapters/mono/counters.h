#ifndef PROFILER_ADAPTERS_MONO_COUNTERS_H
#define PROFILER_ADAPTERS_MONO_COUNTERS_H

#include <stdbool.h>

/* Records ALL of Mono's numeric counters, or those that have changed. For one thread at a time. */
void mono_report_counters(bool all);

#endif
