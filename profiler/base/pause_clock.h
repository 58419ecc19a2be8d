/* A clock that stands still while the garbage collector has stopped the program. Times measured by
 * it leave the pauses out, so that no pause also counts as working or waiting. Any context. */
#ifndef PROFILER_BASE_PAUSE_CLOCK_H
#define PROFILER_BASE_PAUSE_CLOCK_H

#include <stdint.h>

/* Only one pause at a time is under way. A repeated call does nothing. */
void pause_clock_stop(void);
void pause_clock_resume(void);

/* WALL_NS is a fresh reading of CLOCK_MONOTONIC. Around the start of a pause, the result may be a
 * little less than an earlier one. */
uint64_t pause_clock_at(uint64_t wall_ns);

#endif
