#ifndef PROFILER_LOG_OUTPUT_NAME_H
#define PROFILER_LOG_OUTPUT_NAME_H

#include <stdbool.h>

/* Replaces %p (PID, or else the process id), %t (UTC time), %n (program name) and %% in PATTERN.
 * The caller frees the result, which is null if memory ran out. */
char *output_name_expand(const char *pattern, const char *pid);

bool output_name_has_pid(const char *pattern);

#endif
