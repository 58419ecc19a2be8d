/* The calling thread's managed stack, as a stack id. */
#ifndef PROFILER_UNWIND_UNWIND_H
#define PROFILER_UNWIND_UNWIND_H

#include "arch/arch.h"
#include "profiler/core/thread.h"
#include "profiler/runtime/runtime.h"

/* START is a frame that is still live, or null for the runtime's walker.
 * Returns 0 if an id cannot be had. */
uint32_t unwind_stack(struct thread *thread, const struct runtime *runtime,
                      const struct arch_frame *start, enum stack_detail detail);

#endif
