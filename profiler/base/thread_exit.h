/* The C library's hook for the destructors of C++'s thread-local objects. They run latest first,
 * and before those of pthread keys. So ours run before a runtime's own, of either kind. */
#ifndef PROFILER_BASE_THREAD_EXIT_H
#define PROFILER_BASE_THREAD_EXIT_H

#include "profiler/base/attributes.h"

#include <stdbool.h>

int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern INTERNAL void *__dso_handle;

static inline bool thread_at_exit(void (*destructor)(void *), void *object)
{
    return __cxa_thread_atexit_impl(destructor, object, &__dso_handle) == 0;
}

#endif
