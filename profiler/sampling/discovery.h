/* Finds the threads that the runtime never reports, such as the collector's workers and those of
 * native libraries, so that they are sampled too. For the sampler's thread. */
#ifndef PROFILER_SAMPLING_DISCOVERY_H
#define PROFILER_SAMPLING_DISCOVERY_H

#include "profiler/sampling/capture.h"

/* Adds new threads to the registry, and removes the discovered ones that have ended.
 * COLLECTOR_THREADS is as for sampler_name_collector_threads(), or null. */
void discovery_search(const char *collector_threads);

/* Call this for each sample. At a discovered thread's first, it logs the name and finds the stack.
 */
void discovery_note_sample(const struct raw_sample *sample);

/* For after a recording, as nobody will notice when these threads end. */
void discovery_forget_threads(void);

#endif
