/* Keeps a stack overflow catchable while allocations are hooked.
 *
 * Mono protects the far end of each stack. A fault there becomes a StackOverflowException in
 * managed code, but is fatal in native code, and a hook always runs deeper than its caller. So the
 * hook raises that exception itself, a little before the protected part. */
#ifndef PROFILER_ADAPTERS_MONO_OVERFLOW_H
#define PROFILER_ADAPTERS_MONO_OVERFLOW_H

#include "profiler/base/attributes.h"

#include <stdint.h>

enum {
    MONO_PROTECTED_SIZE = 32 << 10, /* Mono's part, which begins a page above the stack's end */
    MONO_GUARDED_STACK_SIZE = MONO_PROTECTED_SIZE + (4 << 10), /* with pages of 4 KiB */
};

/* A hook that runs at or below this address takes the slow path. At first all do. */
extern INTERNAL FAST_THREAD_LOCAL uintptr_t overflow_alarm;

void overflow_check_slowly(uintptr_t position);

/* For the hook of each allocation, even while they are not recorded. */
static ALWAYS_INLINE void overflow_check(void)
{
    uintptr_t position = (uintptr_t)__builtin_frame_address(0);
    if (UNLIKELY(position <= overflow_alarm))
        overflow_check_slowly(position);
}

#endif
