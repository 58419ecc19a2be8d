/* Waits for monitors and for System.Threading.Lock, and who holds those. */
#ifndef PROFILER_ADAPTERS_CORECLR_CONTENTION_H
#define PROFILER_ADAPTERS_CORECLR_CONTENTION_H

#include <stdbool.h>

/* Whether it has System.Threading.Lock. */
bool runtime_has_lock_class(void);

void contention_listen(void);

/* Ends the calling thread's wait for a lock, if it has one. */
void contention_end(bool acquired);

#endif
