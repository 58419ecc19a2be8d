/* The IL offsets that Mono keeps for the program's own stack traces. Unlike its debug support,
 * these are always there, so using them changes nothing that the program can see. */
#ifndef PROFILER_ADAPTERS_MONO_SEQUENCE_POINTS_H
#define PROFILER_ADAPTERS_MONO_SEQUENCE_POINTS_H

#include "profiler/adapters/mono/api.h"
#include "profiler/runtime/runtime.h"

/* Sets the IL offsets of CODE, which the caller frees. There are none before Mono 6.8, or inside
 * .NET. */
void mono_read_sequence_points(struct code_info *code, MonoJitInfo *jit_info);

/* For a method that the calling thread is running. It is slow, and may return NO_IL_OFFSET. */
uint32_t mono_il_offset_at(const void *method, uintptr_t native_offset);

#endif
