/* The runtime has two implementations of exceptions, and each can be followed in only one way.
 *
 * The native one, up to .NET 8, announces each frame as it begins and ends unwinding it. Meanwhile
 * its stack cannot be walked. The managed one, from .NET 9, announces some frames twice and never
 * ends others. But as a handler starts, its walker shows just the frames that are left. */
#include "profiler/adapters/coreclr/unwound_calls.h"

#include "profiler/adapters/coreclr/hooked_methods.h"
#include "profiler/base/array.h"
#include "profiler/events/calls.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    VERSION_WITH_BOTH_IMPLEMENTATIONS = 9,

    /* The callbacks about one frame run at nearly the same address. Those of an exception within
     * its finally block are further down than this, as a set of registers alone takes more. */
    NESTED_EXCEPTION_DISTANCE = 768,
};

static atomic_bool has_native_exceptions;

/* A filter that is running, or a call that is being unwound and may be running a finally block. */
struct activity {
    bool is_filter;
    uint32_t level;    /* of the innermost open call when it began */
    uintptr_t address; /* of the stack frame of the callback that began it */
    struct activity *outer;
};

static FAST_THREAD_LOCAL struct activity *innermost;

/* Returns null if the call at LEVEL is not one of the runtime's, but was reported by logprof.h. */
static const struct hooked_method *method_at(uint32_t level)
{
    const struct open_call *call = &thread_state->calls.calls[level];
    return call->runtime == &hooked_runtime ? call->method : NULL;
}

static void leave_calls_above(uint32_t kept)
{
    for (uint32_t level = thread_state->calls.depth; level > kept; level--)
        if (method_at(level))
            record_leave(method_at(level));
}

/* The level of the innermost call that a hook reported, or 0 if there is none. */
static uint32_t innermost_level(void)
{
    uint32_t level = thread_state->calls.depth;
    while (level > 0 && !method_at(level))
        level--;
    return level;
}

static bool is_innermost_call(clr_id function)
{
    uint32_t level = innermost_level();
    return level > 0 && method_at(level)->function == function;
}

static void begin_activity(struct activity activity)
{
    activity.level = innermost_level();
    activity.outer = innermost;
    struct activity *copy = malloc(sizeof *copy);
    if (copy) {
        *copy = activity;
        innermost = copy;
    }
}

static void end_activity(void)
{
    struct activity *ended = innermost;
    innermost = ended->outer;
    free(ended);
}

static bool is_unwinding_innermost_call(void)
{
    return innermost && !innermost->is_filter && innermost->level == innermost_level();
}

struct live_method {
    clr_id function;
    uint32_t frames;
};

struct live_methods {
    struct live_method *items;
    uint32_t count;
    uint32_t capacity;
};

static clr_result note_live_frame(clr_id function, uintptr_t pc UNUSED, clr_id frame UNUSED,
                                  uint32_t context_size UNUSED, uint8_t *context UNUSED, void *data)
{
    struct live_methods *live = data;
    struct live_method *items =
        array_reserve(live->items, &live->capacity, live->count + 1, sizeof *items);
    if (!items)
        return CLR_FALSE;
    live->items = items;
    items[live->count++] = (struct live_method){function, 1};
    return CLR_OK;
}

/* Lists the methods on the calling thread's stack in the order of their ids, each once and with its
 * number of frames. */
static bool find_live_methods(struct live_methods *live)
{
    if (!CLR(DoStackSnapshot, NULL, note_live_frame, 0, live, NULL, 0) || live->count == 0)
        return false;
    qsort(live->items, live->count, sizeof *live->items, clr_compare_ids);
    struct live_method *last = live->items;
    for (uint32_t i = 1; i < live->count; i++) {
        if (live->items[i].function == last->function)
            last->frames++;
        else
            *++last = live->items[i];
    }
    live->count = (uint32_t)(last - live->items) + 1;
    return true;
}

static struct live_method *find_live_method(const struct live_methods *live, clr_id function)
{
    return bsearch(&function, live->items, live->count, sizeof *live->items, clr_compare_ids);
}

static uint32_t level_of_last_live_call(struct live_methods *live)
{
    uint32_t last = 0;
    for (uint32_t level = 1; level <= thread_state->calls.depth; level++) {
        const struct hooked_method *open = method_at(level);
        struct live_method *method = open ? find_live_method(live, open->function) : NULL;
        if (method && method->frames > 0) {
            method->frames--;
            last = level;
        }
    }
    return last;
}

/* With LegacyExceptionHandling, .NET 9 uses the native implementation. That shows only at the first
 * handler, whose exception has not been followed. It is taken to be FUNCTION's innermost call. */
static void switch_to_native_exceptions(clr_id function)
{
    has_native_exceptions = true;
    uint32_t level = thread_state->calls.depth;
    while (level > 0 && !(method_at(level) && method_at(level)->function == function))
        level--;
    if (level > 0)
        leave_calls_above(level);
}

/* A handler of FUNCTION is starting. */
static void leave_calls_without_frames(clr_id function)
{
    if (thread_state->calls.depth == 0)
        return;
    struct live_methods live = {0};
    if (find_live_methods(&live))
        leave_calls_above(level_of_last_live_call(&live));
    else if (coreclr.major_version == VERSION_WITH_BOTH_IMPLEMENTATIONS && live.count == 0)
        switch_to_native_exceptions(function);
    free(live.items);
}

static clr_result on_unwinding(CLR_SELF, clr_id function)
{
    if (!has_native_exceptions || !is_innermost_call(function))
        return CLR_OK;
    uintptr_t address = (uintptr_t)__builtin_frame_address(0);
    /* If a finally block throws, the new exception takes the frame over. One that leaves a filter
     * goes no further, although the filter's method is announced. */
    if (is_unwinding_innermost_call())
        innermost->address = address;
    else if (!innermost || innermost->level != innermost_level())
        begin_activity((struct activity){.address = address});
    return CLR_OK;
}

/* The runtime does not say which frame this is. It may be one without hooks, in a finally block. */
static clr_result on_unwound(CLR_SELF)
{
    uintptr_t address = (uintptr_t)__builtin_frame_address(0); /* stacks grow downwards */
    if (is_unwinding_innermost_call() && address + NESTED_EXCEPTION_DISTANCE > innermost->address) {
        leave_calls_above(innermost->level - 1);
        end_activity();
    }
    return CLR_OK;
}

static clr_result on_finally(CLR_SELF, clr_id function)
{
    if (!has_native_exceptions)
        leave_calls_without_frames(function);
    return CLR_OK;
}

static clr_result on_catch(CLR_SELF, clr_id function, clr_id exception UNUSED)
{
    if (!has_native_exceptions)
        leave_calls_without_frames(function);
    else if (is_unwinding_innermost_call() && is_innermost_call(function))
        end_activity();
    return CLR_OK;
}

static clr_result on_filter(CLR_SELF, clr_id function UNUSED)
{
    begin_activity((struct activity){.is_filter = true});
    return CLR_OK;
}

/* The runtime swallows an exception that leaves a filter, so no handler follows that one. */
static clr_result on_filter_over(CLR_SELF)
{
    while (innermost && !innermost->is_filter)
        end_activity();
    if (innermost) {
        leave_calls_above(innermost->level);
        end_activity();
    }
    return CLR_OK;
}

void unwound_calls_listen(void)
{
    has_native_exceptions = coreclr.major_version < VERSION_WITH_BOTH_IMPLEMENTATIONS;
    CLR_LISTEN(ExceptionSearchFilterEnter, on_filter);
    CLR_LISTEN(ExceptionSearchFilterLeave, on_filter_over);
    CLR_LISTEN(ExceptionUnwindFunctionEnter, on_unwinding);
    CLR_LISTEN(ExceptionUnwindFunctionLeave, on_unwound);
    CLR_LISTEN(ExceptionUnwindFinallyEnter, on_finally);
    CLR_LISTEN(ExceptionCatcherEnter, on_catch);
}
