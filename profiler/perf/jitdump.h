/* Writes the records of format/jitdump.h, in the forms that perf accepts. */
#ifndef PROFILER_PERF_JITDUMP_H
#define PROFILER_PERF_JITDUMP_H

#include "profiler/runtime/runtime.h"

#include <stdio.h>

void jitdump_put_header(FILE *out);

/* With the code's debug and unwinding information, which perf applies to the next load. */
void jitdump_put_load(FILE *out, const char *name, const struct code_info *code, uint64_t index);
void jitdump_put_move(FILE *out, const struct code_info *code, const uint8_t *from, uint64_t index);
void jitdump_put_close(FILE *out);

#endif
