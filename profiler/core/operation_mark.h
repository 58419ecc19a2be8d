/* Tells the log which operation a thread's events belong to. */
#ifndef PROFILER_CORE_OPERATION_MARK_H
#define PROFILER_CORE_OPERATION_MARK_H

#include "profiler/core/ids.h"
#include "profiler/runtime/metadata_copy.h"

/* The id of a route or of a span's name in the epoch of THREAD, which is the calling one. It is 0
 * for a null NAME, and if the epoch has ended. */
static inline uint32_t name_id(struct thread *thread, const struct class_info *name)
{
    return name ? class_id(thread, &metadata_copy_runtime, name).id : 0;
}

/* Call this before each event that has the flag EVENT_IS_OF_OPERATION. Most changes of operation
 * have no such event after them, and so cost nothing in the log. */
static ALWAYS_INLINE void state_operation(struct thread *thread)
{
    struct operation_state *state = &thread->operation;
    if (LIKELY(!state->needs_stating))
        return;
    struct operation_mark mark = shared_mark_read(&state->mark);
    uint32_t route = name_id(thread, mark.route);
    bool is_written = STREAM_WRITE(&thread->stream, UNTIMED, operation, .operation = mark.operation,
                                   .route = route, .trace = mark.trace, .resumed = mark.resumed);
    if (!is_written)
        thread_drop_event(thread);
    state->needs_stating = !is_written || (mark.route && !route);
}

#endif
