/* Lets one of the module's threads call a runtime that may shut down at any time.
 * The lender clears `offered`, and then waits until `in_use` is clear too. */
#ifndef PROFILER_RUNTIME_RUNTIME_GUARD_H
#define PROFILER_RUNTIME_RUNTIME_GUARD_H

#include "profiler/runtime/runtime.h"

#include <stdatomic.h>
#include <unistd.h>

struct runtime_loan {
    _Atomic(const struct runtime *) offered;
    atomic_bool in_use;
    bool attached;
};

/* May return null; loan_return() follows either way. The use is published before the offer is read,
 * so that the lender cannot miss it. */
static inline const struct runtime *loan_borrow(struct runtime_loan *loan)
{
    loan->in_use = true;
    const struct runtime *runtime = loan->offered;
    if (runtime && !loan->attached) {
        runtime->attach_helper_thread();
        loan->attached = true;
    }
    return runtime;
}

static inline void loan_return(struct runtime_loan *loan)
{
    loan->in_use = false;
}

/* For the thread's end, which once it is attached would call into a runtime that may be gone. */
static inline void loan_outlast(const struct runtime_loan *loan)
{
    while (loan->attached)
        pause();
}

#endif
