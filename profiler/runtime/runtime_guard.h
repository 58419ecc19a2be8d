/* Lets a helper thread call a runtime that may shut down at any time. The side that shuts down
 * clears `runtime`, and then waits until `in_use` is clear too. */
#ifndef PROFILER_RUNTIME_RUNTIME_GUARD_H
#define PROFILER_RUNTIME_RUNTIME_GUARD_H

#include "profiler/base/helper_thread.h"
#include "profiler/runtime/runtime.h"

#include <stdatomic.h>

struct runtime_guard {
    _Atomic(const struct runtime *) runtime; /* null while none may be called */
    atomic_bool in_use;
    bool is_attached; /* whether the runtime knows the helper thread */
};

/* May return null; runtime_guard_leave() follows either way. `in_use` is set before `runtime` is
 * read, so that a shutdown cannot miss it. */
static inline const struct runtime *runtime_guard_enter(struct runtime_guard *guard)
{
    guard->in_use = true;
    const struct runtime *runtime = guard->runtime;
    if (runtime && !guard->is_attached) {
        runtime->attach_helper_thread();
        helper_thread_park_when_done();
        guard->is_attached = true;
    }
    return runtime;
}

static inline void runtime_guard_leave(struct runtime_guard *guard)
{
    guard->in_use = false;
}

#endif
