#include "profiler/events/async_spans.h"

#include "profiler/core/operation_mark.h"
#include "profiler/events/events.h"
#include "profiler/events/operations.h"

uint64_t record_async_span_begin(const struct runtime *runtime, const struct arch_frame *caller,
                                 struct span_start start)
{
    static _Atomic uint64_t last_span;
    if (!epochs_running() || !operation_is_running(operation_current()))
        return 0;
    uint64_t span = ++last_span;
    uint32_t class;
    uint32_t stack;
    for (struct thread *thread;
         (thread = find_class_and_stack(runtime, NULL, caller, &class, &stack));) {
        class = name_id(thread, &start.name->class);
        if (class)
            THREAD_WRITE(thread, clock_ticks(), async_span_begin, .class = class, .stack = stack,
                         .span = span, .parent = start.parent, .kind = start.kind,
                         .peer = start.peer);
        if (class || !thread_retry(thread))
            break;
    }
    return span;
}

void record_async_span_end(uint64_t span, int32_t status)
{
    struct thread *thread = epochs_running() ? thread_ready() : NULL;
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), async_span_end, .span = span,
                     .status = status < 0 ? 0 : (uint64_t)status + 1);
}
