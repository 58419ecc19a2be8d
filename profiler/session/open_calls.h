/* Carries the open calls and lock waits of threads from epoch to epoch. A running thread restates
 * its own calls, but a blocked one says nothing, and each piece of a rotated log has to show where
 * it is. */
#ifndef PROFILER_SESSION_OPEN_CALLS_H
#define PROFILER_SESSION_OPEN_CALLS_H

#include "profiler/core/thread.h"

/* Both need the epoch lock. The first is for just after NEXT has become current. */
void carry_over(struct epoch *old, struct epoch *next);
void carry_state(const struct thread *thread);

#endif
