/* Follows the runtime while it turns a fault into an exception, such as a NullReferenceException.
 *
 * Its handler nearly fills the thread's signal stack, and then leaves that stack while its data
 * there is in use. A sample would overflow the stack, or overwrite the data. */
#ifndef PROFILER_ADAPTERS_CORECLR_FAULTS_H
#define PROFILER_ADAPTERS_CORECLR_FAULTS_H

#include "arch/arch.h"

/* Call this once, at launch. */
void faults_listen(void);

/* Call this once, before the first sample. Samples are then blocked from the start of that handler,
 * even if a library later puts its own in front. */
void faults_keep_samples_out(void);

/* Call this at each throw, as the handler does not return when it throws. After a fault the stack
 * is patched together, so THROWER is then set to the frame that faulted. */
void faults_note_throw(struct arch_frame *thrower);

/* Call this on each thread as it starts. It makes room for a sample that interrupts such a
 * library's handler.
 */
void faults_enlarge_signal_stack(void);

#endif
