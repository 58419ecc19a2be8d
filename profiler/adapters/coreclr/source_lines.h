/* Source lines for a jitdump file. A log needs none, as the decoder reads the PDBs, but perf must
 * have them as each method is compiled. */
#ifndef PROFILER_ADAPTERS_CORECLR_SOURCE_LINES_H
#define PROFILER_ADAPTERS_CORECLR_SOURCE_LINES_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/runtime/runtime.h"

/* Sets the lines of CODE from its IL offsets, if its module has a portable PDB. The caller frees
 * the result, which may be null. */
struct code_line *source_lines_find(struct code_info *code);

void source_lines_forget_module(clr_id module);

#endif
