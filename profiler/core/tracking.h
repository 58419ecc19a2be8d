/* Whether the module follows this process's threads, code and images.
 *
 * It does so from the first recording until the process begins to exit, and also between
 * recordings, since the next one needs those tables to be current. It never does in the child of a
 * fork, where any lock may be held by a thread that no longer exists. */
#ifndef PROFILER_CORE_TRACKING_H
#define PROFILER_CORE_TRACKING_H

#include "profiler/base/attributes.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* These have a page to themselves, which the kernel clears in the child of any kind of fork. That
 * covers the raw system call, which runs no handlers. */
enum {
    TRACKING_PAGE_SIZE = 4096
};
extern INTERNAL struct tracking_page {
    _Alignas(TRACKING_PAGE_SIZE) _Atomic uintptr_t epoch_token; /* see epoch_is_current() */
    atomic_bool is_on;
} tracking;

void tracking_start(void);
void tracking_stop(void); /* for good; any context */

static inline bool is_tracking(void)
{
    return tracking.is_on;
}

/* Takes the lock of such a table. Returns false, without it, if the table is no longer kept. */
static inline bool lock_if_tracking(pthread_mutex_t *lock)
{
    return is_tracking() && pthread_mutex_lock(lock) == 0;
}

#endif
