/* Named stretches of time within an operation, such as an HTTP call. */
#ifndef PROFILER_EVENTS_ASYNC_SPANS_H
#define PROFILER_EVENTS_ASYNC_SPANS_H

#include "arch/arch.h"
#include "profiler/events/operation_names.h"

struct span_start {
    const struct operation_name *name;
    enum span_kind kind;
    uint64_t parent;  /* or 0 */
    const char *peer; /* may be null */
};

/* A span within the calling thread's operation, which may end on any thread. Returns 0 if there is
 * no operation. Ordinary context. */
uint64_t record_async_span_begin(const struct runtime *runtime, const struct arch_frame *caller,
                                 struct span_start start);

/* A negative STATUS stands for none. */
void record_async_span_end(uint64_t span, int32_t status);

#endif
