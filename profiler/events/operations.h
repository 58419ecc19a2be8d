/* Operations: requests and jobs, which move between threads.
 *
 * An adapter says when one begins and ends, and when a thread takes one up or puts it down. The
 * times are summed here, so that the log gets one row for each operation however often it moves.
 *
 * ALLOCATED is the runtime's count of the bytes that the calling thread has allocated so far, or
 * UNKNOWN_BYTES. */
#ifndef PROFILER_EVENTS_OPERATIONS_H
#define PROFILER_EVENTS_OPERATIONS_H

#include "profiler/core/thread.h"
#include "profiler/events/operation_table.h"

/* Begins an operation, on which the calling thread then works. A TRACE of 0 gets an id that is made
 * up. Returns 0 if it is not recorded. Ordinary context. */
uint64_t operation_begin(struct operation_name *route, struct trace_id trace, uint64_t allocated);

/* Makes the calling thread work on ID, or on none if that is 0 or has ended. RESUMED is for
 * the thread's mark. This never blocks, so a collection may wait for it. */
void operation_switch(uint64_t id, uint64_t resumed, uint64_t allocated);

/* The one that the calling thread works on, or 0. Any context. */
uint64_t operation_current(void);

/* Whether it has begun and not yet ended. It never blocks. */
bool operation_is_running(uint64_t operation);

/* For an operation that began as route_not_yet_known. It never blocks either. */
void operation_set_route(uint64_t id, struct operation_name *route);

/* Any thread may end an operation. STATUS may be NO_STATUS. Ordinary context. */
void operation_end(uint64_t id, int32_t status, uint64_t allocated);

/* These bracket each blocking wait of the calling THREAD, in an operation or not. They may nest,
 * and an end without a beginning does nothing. */
void operation_wait_begin(struct thread *thread);
void operation_wait_end(struct thread *thread);

#endif
