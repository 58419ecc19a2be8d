/* Takes the open calls and lock waits of threads from epoch to epoch. A running thread restates its
 * own calls, but a blocked one says nothing, and each piece of a rotated log has to show where it
 * is. Every function needs the epoch lock. */
#ifndef PROFILER_SESSION_OPEN_CALLS_H
#define PROFILER_SESSION_OPEN_CALLS_H

#include "profiler/core/epoch.h"

/* For just after NEXT has become current: defines there what each thread has open. */
void open_calls_save(struct epoch *old, struct epoch *next);

/* Writes what is saved to the log. */
void open_calls_restate(void);

/* For a new recording, in which the saved ids mean nothing. */
void open_calls_forget(void);

#endif
