/* Mono's roots and objects, for the collecting thread with the world stopped. */
#ifndef PROFILER_ADAPTERS_MONO_HEAP_H
#define PROFILER_ADAPTERS_MONO_HEAP_H

#include <stdbool.h>

/* Mono looks for roots only while it has a callback for them. */
void mono_report_roots(bool wanted);

/* Returns false if the collector cannot do that. */
bool mono_walk_heap(void);

#endif
