/* The runtime's own events, for what its callbacks do not tell. They are delivered at once, on the
 * thread that raises them. */
#ifndef PROFILER_ADAPTERS_CORECLR_EVENT_PIPE_H
#define PROFILER_ADAPTERS_CORECLR_EVENT_PIPE_H

#include "format/span.h"

enum runtime_event {
    RUNTIME_GC_START = 1,
    RUNTIME_GC_END = 2,
    RUNTIME_GC_HEAP_STATS = 4,
    RUNTIME_GC_BULK_ROOTS = 16,
    RUNTIME_GC_BULK_DEPENDENTS = 17,
    RUNTIME_GC_BULK_OBJECTS = 18,
    RUNTIME_GC_BULK_MOVES = 22,
    RUNTIME_CONTENTION_START = 81,
    RUNTIME_CONTENTION_STOP = 91,
    RUNTIME_METHOD_LOAD = 141,
    RUNTIME_METHOD_UNLOAD = 142,
    RUNTIME_METHOD_LOAD_VERBOSE = 143,
    RUNTIME_METHOD_UNLOAD_VERBOSE = 144,
    RUNTIME_DOMAIN_UNLOAD = 157,
    RUNTIME_GC_HEAP_HISTORY = 204,
    RUNTIME_GC_GLOBAL_HISTORY = 205,
    RUNTIME_ALLOCATION_SAMPLED = 303,
    RUNTIME_EVENT_LIMIT
};

#define KEYWORD_GC UINT64_C(0x1)
#define KEYWORD_LOADER UINT64_C(0x8)
#define KEYWORD_JIT UINT64_C(0x10)
#define KEYWORD_CONTENTION UINT64_C(0x4000)
#define KEYWORD_HEAP_WALK UINT64_C(0x100000)
#define KEYWORD_MOVES UINT64_C(0x400000)
#define KEYWORD_ALLOCATION_SAMPLING UINT64_C(0x80000000000)

/* Both are for Initialize(). */
void event_pipe_listen(uint64_t keyword, enum runtime_event event, void (*take)(struct span));
bool event_pipe_start(void);

#endif
