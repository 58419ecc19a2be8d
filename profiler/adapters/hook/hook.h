/* The managed hook: a small assembly, built from managed/ and embedded in this library, which
 * follows requests and awaits where only managed code can. A runtime's adapter loads it
 * and runs its Main() before the program's. It then calls the functions of calls.c. */
#ifndef PROFILER_ADAPTERS_HOOK_HOOK_H
#define PROFILER_ADAPTERS_HOOK_HOOK_H

#include "format/span.h"
#include "profiler/runtime/runtime.h"

#define HOOK_FEATURES (FEATURE_REQUESTS | FEATURE_AWAITS)

struct hook_file {
    struct span bytes;
    char path[32]; /* of a file in memory, which stays open */
};

/* Returns the assembly, after which the hook's calls use RUNTIME for their stacks. On failure the
 * log says so and the result is null.
 *
 * The assembly needs a path because programs pass the Location of every assembly to a compiler. */
const struct hook_file *hook_prepare(const struct runtime *runtime);

/* Call this once the hook should have run. If it was prepared and has not, the log says so. */
void hook_check_start(void);

/* The entry points of two static methods, for the code of async methods to call as they suspend.
 * The first is null until both can be called. */
extern struct await_methods {
    _Atomic(void *) wants_await; /* bool () */
    void *take_await;            /* void (object awaiter, object state_machine) */
} hook_await_methods;

#endif
