/* The operations that are under way. An id names a slot and one use of it. So a stale id, which
 * an await or a timer may bring back at any time, simply finds nothing.
 *
 * None of these functions waits for anything but another of them, calls malloc or writes an event.
 */
#ifndef PROFILER_EVENTS_OPERATION_TABLE_H
#define PROFILER_EVENTS_OPERATION_TABLE_H

#include "profiler/core/operation_state.h"
#include "profiler/events/operation_names.h"

#define UNKNOWN_BYTES UINT64_MAX
#define NO_STATUS (-1)

struct trace_id {
    uint64_t high;
    uint64_t low;
};

struct operation {
    uint64_t id;
    struct operation_name *route;
    struct trace_id trace;
    int32_t status;
    uint32_t generation; /* of the recording in which it began */

    struct moment start;
    struct moment end;      /* all 0 until it has ended */
    uint32_t threads;       /* that work on it now */
    uint64_t idle_since_ns; /* by the unpaused clock, while no thread works on it */
    uint64_t cpu_ns;
    uint64_t wait_ns;
    uint64_t await_ns;
    uint64_t allocated; /* or UNKNOWN_BYTES */

    bool has_drawn_for_awaits;
    uint32_t await_weight; /* 0 unless its awaits are sampled */
    uint32_t await_count;
};

static inline bool operation_has_ended(const struct operation *operation)
{
    return operation->end.wall_ns != 0;
}

/* For the time between two readings, which on different threads may be a little out of order. */
static inline uint64_t excess(uint64_t value, uint64_t over)
{
    return value > over ? value - over : 0;
}

/* Returns a new operation, locked and all 0 but for its id, or null if there are too many. The slot
 * HINT is tried first. */
struct operation *operation_table_add(uint32_t hint);

/* Returns the operation locked, or null if it is no longer there. */
struct operation *operation_table_lock(uint64_t id);
void operation_table_unlock(struct operation *operation);

/* Takes the place of unlocking. Returns a hint for the next operation. */
uint32_t operation_table_remove(struct operation *operation);

/* For going through all slots. This returns null if the slot is free, or if it stays locked for
 * long: its holder may be a thread that a fatal signal has stopped. */
uint32_t operation_table_size(void);
struct operation *operation_table_try_lock(uint32_t slot);

#endif
