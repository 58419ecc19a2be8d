/* Source lines of JIT-compiled code, from Mono's debug support. */
#ifndef PROFILER_ADAPTERS_MONO_LINES_H
#define PROFILER_ADAPTERS_MONO_LINES_H

#include "profiler/runtime/runtime.h"

/* Turns that support on, as `mono --debug` does. Only for the init function. */
bool mono_lines_enable(void);

/* Gives CODE the IL offsets and lines that Mono knows; mono_lines_release() frees them. */
void mono_lines_find(struct code_info *code);
void mono_lines_release(struct code_info *code);

#endif
