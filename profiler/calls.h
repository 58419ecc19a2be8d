/* Method entries and exits. Each thread keeps its open calls, so that the log stays balanced
 * whatever the runtime reports, and so that a new epoch can restate them.
 *
 * For ordinary callbacks: not in a signal handler, nor with the world stopped. */
#ifndef PROFILER_CALLS_H
#define PROFILER_CALLS_H

#include "profiler/call_clock.h"
#include "profiler/ids.h"

struct open_call {
    const void *method;
    const struct runtime *runtime;
};

/* A walker for named_runtime: the calling thread's open calls of its methods. */
void calls_walk_open(method_visitor *visit, void *data);

void calls_enter_slowly(const struct runtime *runtime, const void *method);
void calls_leave_slowly(const void *method);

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
    THREAD_WRITE(thread, call_ticks(thread), enter, .method = id);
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
    THREAD_WRITE(thread, call_ticks(thread), leave, );
}

#endif
