/* The stack of a thread that triggers a collection.
 *
 * Such a thread holds the collector's lock, and the others may be stopped while they hold any of
 * the runtime's. To ask for a name then could deadlock, and a walk would lengthen the pause. So the
 * stack is copied as a sample's is, and the sampler thread walks it later. */
#ifndef PROFILER_SAMPLING_TRIGGERS_H
#define PROFILER_SAMPLING_TRIGGERS_H

#include "arch/arch.h"

/* Call this on the triggering thread, with a frame that is still live. It takes no lock and calls
 * no malloc. Returns the number that the log will give the stack, or 0 if there will be none. */
uint32_t triggers_capture(struct arch_frame caller);

#endif
