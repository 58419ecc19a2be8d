/* Stacks for native code that patched IL or the managed hook calls.
 *
 * On a managed thread, the runtime answers some questions only during one of its callbacks. So for
 * such a question the thread raises an event of our own, and asks while that is being delivered.
 * This is needed only the first time that a method or a return address is met. */
#ifndef PROFILER_ADAPTERS_CORECLR_OUTSIDE_CALLBACKS_H
#define PROFILER_ADAPTERS_CORECLR_OUTSIDE_CALLBACKS_H

#include "profiler/runtime/runtime.h"

/* Takes the place of coreclr_runtime there, once the function below has run. */
extern struct runtime coreclr_runtime_outside_callbacks;

/* Call this in Initialize(). */
void outside_callbacks_listen(void);

#endif
