/* What a thread keeps about the operation that it works on; see events/operations.h. */
#ifndef PROFILER_CORE_OPERATION_STATE_H
#define PROFILER_CORE_OPERATION_STATE_H

#include "profiler/runtime/runtime.h"

#include <stdatomic.h>

/* What events and samples say about their operation. */
struct operation_mark {
    uint64_t operation;             /* 0 for none; the route and the trace then mean nothing */
    const struct class_info *route; /* a key for metadata_copy_runtime, which is never freed */
    uint64_t trace;                 /* the low half of the trace id */
    uint64_t resumed;               /* the await from which the running method came back, or 0 */
};

/* A mark that a signal handler or another thread may read while its owner changes it. */
struct shared_mark {
    _Atomic uint64_t operation;
    _Atomic(const struct class_info *) route;
    _Atomic uint64_t trace;
    _Atomic uint64_t resumed;
};

static inline struct operation_mark shared_mark_read(const struct shared_mark *mark)
{
    struct operation_mark copy = {
        .operation = atomic_load_explicit(&mark->operation, memory_order_acquire),
        .resumed = atomic_load_explicit(&mark->resumed, memory_order_relaxed)};
    if (copy.operation) {
        copy.route = atomic_load_explicit(&mark->route, memory_order_relaxed);
        copy.trace = atomic_load_explicit(&mark->trace, memory_order_relaxed);
    }
    return copy;
}

/* The operation is 0 while the rest changes, so a signal never finds a mixture of two. */
static inline void shared_mark_write(struct shared_mark *mark, struct operation_mark value)
{
    atomic_store_explicit(&mark->operation, 0, memory_order_relaxed);
    atomic_store_explicit(&mark->route, value.route, memory_order_release);
    atomic_store_explicit(&mark->trace, value.trace, memory_order_release);
    atomic_store_explicit(&mark->resumed, value.resumed, memory_order_release);
    atomic_store_explicit(&mark->operation, value.operation, memory_order_release);
}

/* A moment by two clocks, in nanoseconds; see base/pause_clock.h. */
struct moment {
    uint64_t wall_ns;
    uint64_t unpaused_ns;
};

/* A stretch is the time for which one thread works on one operation without a break. Only the
 * thread itself changes this. */
struct operation_state {
    struct shared_mark mark;
    bool needs_stating; /* the thread's stream has not been told of the mark */

    struct moment stretch_start;
    uint64_t allocated_at_start; /* the runtime's count of the thread's bytes */
    uint64_t waited_ns;          /* in the waits of this stretch that are over */
    uint64_t wait_start_ns;      /* by the unpaused clock */
    _Atomic uint32_t wait_depth; /* it is also kept outside operations */

    uint64_t cpu_reading_ns; /* the thread's CPU clock, as last read */
    uint64_t cpu_read_at_ns;
    uint32_t last_slot; /* of the operation that it last ended, which is likely to be free */
    uint32_t random;
};

#endif
