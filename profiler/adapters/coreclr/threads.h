/* The managed threads, which may be named before they start and by any other. */
#ifndef PROFILER_ADAPTERS_CORECLR_THREADS_H
#define PROFILER_ADAPTERS_CORECLR_THREADS_H

#include "profiler/adapters/coreclr/api.h"

/* For the running ones, with their ids in the log. None of them ends meanwhile. */
void coreclr_each_thread(void (*visit)(clr_id thread, uint32_t number, void *data), void *data);

/* The runtime's own threads tell their names only to the kernel, and only once they run. */
void coreclr_name_runtime_threads(void);

#endif
