/* Readings of the runtime's thread pool. */
#ifndef PROFILER_EVENTS_THREAD_POOL_H
#define PROFILER_EVENTS_THREAD_POOL_H

#include <stdint.h>

/* THREADS and QUEUED are negative if the runtime does not tell. Ordinary context, on one thread at
 * a time. */
void record_thread_pool(int64_t threads, int64_t busy, int64_t queued);

#endif
