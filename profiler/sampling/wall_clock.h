/* Wall-clock samples that wake nobody.
 *
 * A thread of ours looks at each other one, once a period. If that is blocked, the kernel tells
 * where, and its stack is copied from outside; until its CPU clock moves, that sample is repeated.
 * If it is running, a signal could reach it just after it has blocked. So the period is put aside
 * for a timer on its CPU clock, whose signal comes only while it runs. */
#ifndef PROFILER_SAMPLING_WALL_CLOCK_H
#define PROFILER_SAMPLING_WALL_CLOCK_H

#include <stdbool.h>

/* For after timers_start(). Does nothing unless the options ask for such samples. */
void wall_clock_start(void);
void wall_clock_stop(void);
bool wall_clock_release(void);

#endif
