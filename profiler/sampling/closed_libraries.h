/* A library may be closed between a sample and its walk, and another be loaded in its place. These
 * functions keep the two apart. Only the sampler's thread calls them. */
#ifndef PROFILER_SAMPLING_CLOSED_LIBRARIES_H
#define PROFILER_SAMPLING_CLOSED_LIBRARIES_H

#include "profiler/base/library.h"

/* Call this before the first sample, and before the walks of each batch. From then on, whichever
 * thread closes a library that samples have met calls FINISH_SAMPLES first. */
void closed_libraries_begin_batch(void (*finish_samples)(void));

/* Whether LIBRARY, which is at some address now, was surely there for the batch's samples too. It
 * is null if no library is there. */
bool closed_libraries_trust(const struct library *library);

#endif
