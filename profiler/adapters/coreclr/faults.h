/* Follows the runtime while it turns a fault into an exception, such as a NullReferenceException.
 *
 * Its handler nearly fills the thread's signal stack, and then leaves that stack while its data
 * there is in use. A sample would overflow the stack, or overwrite the data. */
#ifndef PROFILER_ADAPTERS_CORECLR_FAULTS_H
#define PROFILER_ADAPTERS_CORECLR_FAULTS_H

#include "arch/arch.h"

/* Call this once, at launch. Samples are then blocked from the start of that handler. */
void faults_listen(void);

/* Call this at launch, if the process may be sampled. */
void faults_expect_samples(void);

/* Call this at each throw, as the handler does not return when it throws. After a fault the stack
 * is patched together, so THROWER is then set to the frame that faulted. */
void faults_note_throw(struct arch_frame *thrower);

/* Call this on each thread as it starts. It makes room for a sample that interrupts a handler
 * which a library has put in front of ours. */
void faults_enlarge_signal_stack(void);

#endif
