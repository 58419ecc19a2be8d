/* The thread that does what needs locks and malloc, for those that cannot use them: the writer, and
 * a signal handler. It never calls the runtime, so no collection or heap shot holds it up. */
#ifndef PROFILER_SESSION_HOUSEKEEPER_H
#define PROFILER_SESSION_HOUSEKEEPER_H

#include <stdbool.h>

/* CHORES runs after each wake, until it returns false. */
void housekeeper_start(bool (*chores)(void));
bool housekeeper_is_running(void);

/* Any context. */
void housekeeper_wake(void);

#endif
