/* Turns a sample's copy of the stack into a stack id. */
#ifndef PROFILER_SAMPLING_WALK_H
#define PROFILER_SAMPLING_WALK_H

#include "profiler/core/thread.h"
#include "profiler/runtime/runtime.h"
#include "profiler/sampling/capture.h"

/* FRAMES is scratch for MAX_FRAMES + 1 ids. Returns 0 if an id cannot be had. */
uint32_t walk_sample(struct thread *sampler, const struct runtime *runtime,
                     const struct raw_sample *sample, uint32_t *frames, uint32_t max_frames);

#endif
