/* The files from which Linux perf learns about generated code: jit-PID.dump and /tmp/perf-PID.map.
 * They describe the process, not a log: once a recording has asked for one, it is kept up to date
 * until the process ends. For ordinary contexts. */
#ifndef PROFILER_PERF_PERF_FILES_H
#define PROFILER_PERF_PERF_FILES_H

#include "profiler/options/options.h"
#include "profiler/runtime/runtime.h"

/* Opens those that the options ask for, unless they are open. Tells the user if that fails. */
void perf_files_open(const struct options *options);

/* Leaves the files whole. Unless this is FOR_GOOD, later code is still added. */
void perf_files_finish(bool for_good);

/* Returns the number by which a move refers to this code. */
uint64_t perf_files_load(const char *name, const struct code_info *code);
void perf_files_move(const char *name, const struct code_info *code, const uint8_t *from,
                     uint64_t number);

#endif
