/* The files from which Linux perf learns about generated code: jit-PID.dump and /tmp/perf-PID.map.
 * Each function does nothing unless the options ask for one of them. For ordinary contexts. */
#ifndef PROFILER_PERF_PERF_FILES_H
#define PROFILER_PERF_PERF_FILES_H

#include "profiler/runtime/runtime.h"

/* Tells the user about a file that cannot be made. */
void perf_files_open(void);
void perf_files_close(void);

/* Returns the number by which a move refers to this code. */
uint64_t perf_files_load(const char *name, const struct code_info *code);
void perf_files_move(const char *name, const struct code_info *code, const uint8_t *from,
                     uint64_t number);

#endif
