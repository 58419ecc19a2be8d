#include "profiler/events/calls.h"

#include "profiler/base/array.h"
#include "profiler/options/settings.h"
#include "profiler/runtime/metadata_copy.h"

static uint32_t recorded_levels(void)
{
    return is_recording(FEATURE_CALLS) ? settings.call_levels : 0;
}

static void set_fast_depth(struct call_stack *stack)
{
    uint32_t levels = recorded_levels();
    stack->fast_depth = stack->capacity - 1 < levels ? stack->capacity - 1 : levels;
}

/* The array moves only under the epoch lock, as open_calls_save() may be reading it. */
static bool make_room(struct call_stack *stack)
{
    if (stack->depth + 2 > stack->capacity && epoch_lock_any_time()) {
        struct open_call *calls =
            array_reserve(stack->calls, &stack->capacity, (size_t)stack->depth + 2, sizeof *calls);
        if (calls) {
            stack->calls = calls;
            calls[0] = (struct open_call){0};
        }
        epoch_unlock();
    }
    if (stack->depth + 2 > stack->capacity)
        return false;
    set_fast_depth(stack);
    return true;
}

/* Makes sure that the log knows the thread's open calls in its epoch. */
static bool state_open_calls(struct thread *thread)
{
    struct call_stack *stack = &thread->calls;
    if (stack->stated)
        return true;
    if (!STREAM_WRITE(&thread->stream, clock_ticks(), calls_reset, ))
        return false;
    for (uint32_t level = 1; level <= stack->depth && level <= recorded_levels(); level++) {
        uint32_t id = method_id(thread, stack->calls[level].runtime, stack->calls[level].method).id;
        if (!id || !STREAM_WRITE(&thread->stream, UNTIMED, call_open, .method = id))
            return false;
    }
    stack->stated = thread->epoch;
    stack->generation = thread->stream.generation;
    stack->saved_stack = 0;
    stack->told_too_deep = false;
    set_fast_depth(stack); /* the new epoch may be that in which calls were stopped */
    return true;
}

void calls_write_enter(struct thread *thread, uint32_t method)
{
    THREAD_WRITE(thread, call_ticks(thread), enter, .method = method);
}

void calls_write_leave(struct thread *thread)
{
    THREAD_WRITE(thread, call_ticks(thread), leave, );
}

static void write_enter(const struct runtime *runtime, const void *method)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        uint32_t id = state_open_calls(thread) ? method_id(thread, runtime, method).id : 0;
        if (id) {
            calls_write_enter(thread, id);
            return;
        }
    }
}

static void write_leave(void)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        if (state_open_calls(thread)) {
            calls_write_leave(thread);
            return;
        }
    }
}

/* logprof.h takes no calls between recordings, so those of its callers may have returned since. A
 * runtime's hooks go on, and its calls stay. */
static bool may_have_returned(const struct thread *thread, const struct open_call *call)
{
    return call->runtime == &metadata_copy_runtime &&
           thread->calls.generation != thread->stream.generation;
}

static void drop_calls_of_earlier_recordings(struct thread *thread)
{
    struct call_stack *stack = &thread->calls;
    uint32_t depth = 0;
    for (uint32_t level = 1; level <= stack->depth; level++)
        if (!may_have_returned(thread, &stack->calls[level]))
            stack->calls[++depth] = stack->calls[level];
    stack->depth = depth;
    stack->generation = thread->stream.generation;
}

static struct thread *thread_with_current_calls(void)
{
    struct thread *thread = thread_self();
    if (thread && thread->stream.generation != pool_generation())
        thread_join(thread);
    if (thread && thread->calls.generation != thread->stream.generation)
        drop_calls_of_earlier_recordings(thread);
    return thread;
}

void calls_enter_slowly(const struct runtime *runtime, const void *method)
{
    struct thread *thread = thread_with_current_calls();
    if (!thread)
        return;
    struct call_stack *stack = &thread->calls;
    if (stack->untracked > 0 || !make_room(stack)) {
        stack->untracked++;
        thread_drop_event(thread);
        return;
    }
    if (stack->depth < recorded_levels()) {
        write_enter(runtime, method);
    } else if (!stack->told_too_deep && recorded_levels() > 0 && thread_join(thread)) {
        stack->told_too_deep = true;
        THREAD_WRITE(thread, UNTIMED, call_too_deep, );
    }
    stack->calls[++stack->depth] = (struct open_call){method, runtime};
}

void calls_leave_slowly(const void *method)
{
    struct thread *thread = thread_with_current_calls();
    if (!thread)
        return;
    struct call_stack *stack = &thread->calls;
    if (stack->untracked > 0) {
        stack->untracked--;
        thread_drop_event(thread);
        return;
    }
    uint32_t level = stack->depth;
    while (level > 0 && stack->calls[level].method != method)
        level--;
    for (; level > 0 && stack->depth >= level; stack->depth--)
        if (stack->depth <= recorded_levels())
            write_leave();
}

void calls_walk_open(method_visitor *visit, void *data)
{
    const struct call_stack *stack = &thread_state->calls;
    for (uint32_t level = stack->depth; level > 0; level--)
        if (stack->calls[level].runtime == &metadata_copy_runtime &&
            !may_have_returned(thread_state, &stack->calls[level]) &&
            !visit(stack->calls[level].method, 0, data))
            return;
}
