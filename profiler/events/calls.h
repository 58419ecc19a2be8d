/* Method entries and exits. Each thread keeps its open calls, so that the log stays balanced
 * whatever the runtime reports, and so that a new epoch can restate them.
 *
 * For ordinary callbacks: not in a signal handler, nor with the world stopped. */
#ifndef PROFILER_EVENTS_CALLS_H
#define PROFILER_EVENTS_CALLS_H

#include "profiler/core/ids.h"
#include "profiler/events/call_clock.h"

struct open_call {
    const void *method;
    const struct runtime *runtime;
};

/* A walker for metadata_copy_runtime: the calling thread's open calls of its methods. */
void calls_walk_open(method_visitor *visit, void *data);

void calls_enter_slowly(const struct runtime *runtime, const void *method);
void calls_leave_slowly(const void *method);

/* These write the row in the cases that need the clock or a new buffer. */
void calls_write_enter(struct thread *thread, uint32_t method);
void calls_write_leave(struct thread *thread);

static ALWAYS_INLINE void record_enter(const struct runtime *runtime, const void *method)
{
    struct thread *thread = thread_state;
    struct call_stack *stack = &thread->calls;
    uint32_t id = 0;
    if (LIKELY(epoch_is_current(stack->stated) && stack->depth < stack->fast_depth))
        id = (uint32_t)id_map_get(&stack->stated->tables[TABLE_METHODS], (uintptr_t)method);
    if (UNLIKELY(!id)) {
        calls_enter_slowly(runtime, method);
        return;
    }
    stack->calls[++stack->depth] = (struct open_call){method, runtime};
    if (UNLIKELY(!call_is_untimed(thread) || !STREAM_HAS_ROOM(&thread->stream, enter))) {
        calls_write_enter(thread, id);
        return;
    }
    stack->pace.events++;
    STREAM_WRITE(&thread->stream, UNTIMED, enter, .method = id);
}

/* A method that is open further down also closes the calls above it. One that is not is ignored. */
static ALWAYS_INLINE void record_leave(const void *method)
{
    struct thread *thread = thread_state;
    struct call_stack *stack = &thread->calls;
    if (UNLIKELY(!epoch_is_current(stack->stated) || stack->depth > stack->fast_depth ||
                 stack->calls[stack->depth].method != method)) {
        calls_leave_slowly(method);
        return;
    }
    stack->depth--;
    if (UNLIKELY(!call_is_untimed(thread) || !STREAM_HAS_ROOM(&thread->stream, leave))) {
        calls_write_leave(thread);
        return;
    }
    stack->pace.events++;
    STREAM_WRITE(&thread->stream, UNTIMED, leave, );
}

#endif
