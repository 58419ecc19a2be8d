#ifndef PROFILER_BASE_RANDOM_ID_H
#define PROFILER_BASE_RANDOM_ID_H

#include "profiler/base/clock.h"

#include <sys/random.h>
#include <unistd.h>

/* A number that no other process is likely to draw. Early in a boot the kernel has no randomness,
 * and the time and the process id stand in for it. */
static inline uint64_t random_id(void)
{
    uint64_t id;
    if (getrandom(&id, sizeof id, GRND_NONBLOCK) < 0)
        id = clock_ns(CLOCK_REALTIME) ^ (uint64_t)getpid() << 40;
    return id;
}

#endif
