/* Writes how long the program waited for a CPU, and how long its cgroup throttled it. That is done
 * once a second and at the end, in a recording that takes samples. */
#ifndef PROFILER_SESSION_CPU_PRESSURE_H
#define PROFILER_SESSION_CPU_PRESSURE_H

#include <stdint.h>

void cpu_pressure_start(void);

/* For the housekeeper. Returns the CLOCK_MONOTONIC time of the next reading, or NO_DEADLINE. */
uint64_t cpu_pressure_write_if_due(void);

/* Writes the last reading. It calls no malloc, and waits only for limited times. */
void cpu_pressure_stop(void);

#endif
