/* Which IL each part of a method's machine code was compiled from. */
#ifndef PROFILER_ADAPTERS_CORECLR_IL_OFFSETS_H
#define PROFILER_ADAPTERS_CORECLR_IL_OFFSETS_H

#include "profiler/runtime/runtime.h"

/* Sets the IL offsets of CODE. The caller frees the result. */
struct code_il_offset *il_offsets_find(struct code_info *code);

#endif
