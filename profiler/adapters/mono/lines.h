/* Source lines of JIT-compiled code, from Mono's debug support. Without that, there are only IL
 * offsets. */
#ifndef PROFILER_ADAPTERS_MONO_LINES_H
#define PROFILER_ADAPTERS_MONO_LINES_H

#include "profiler/adapters/mono/api.h"
#include "profiler/runtime/runtime.h"

/* Turns that support on, as `mono --debug` does. Only for the init function. */
bool mono_lines_enable(void);

/* Gives CODE the IL offsets and lines that Mono knows; mono_lines_release() frees them. */
void mono_lines_find(struct code_info *code, MonoJitInfo *jit_info);
void mono_lines_release(struct code_info *code);

#endif
