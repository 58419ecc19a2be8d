/* The thread that does what needs locks and malloc, for those that cannot use them. It rotates the
 * log for the writer, and finishes it for the handler of a fatal signal. It also reads the
 * pressure on the CPUs. It never calls the runtime, so no collection or heap shot holds it up. */
#ifndef PROFILER_SESSION_HOUSEKEEPER_H
#define PROFILER_SESSION_HOUSEKEEPER_H

#include <stdbool.h>

/* ON_WAKE runs each time that the thread is woken, before it looks whether to rotate. */
bool housekeeper_start(void (*on_wake)(void));
void housekeeper_stop(void);
bool housekeeper_release(void);

/* Any context. */
void housekeeper_wake(void);

#endif
