/* System.Threading.Lock, of .NET 9 and later, raises the events of its waits from C#. It raises
 * none if event sources are turned off, and none when a wait times out or is interrupted. Two
 * changes to its IL mend that. */
#ifndef PROFILER_ADAPTERS_CORECLR_LOCK_CLASS_H
#define PROFILER_ADAPTERS_CORECLR_LOCK_CLASS_H

#include "profiler/adapters/coreclr/il_patches.h"

/* Call this in Initialize() to ask for the changes. */
void lock_class_listen(void);

/* Call this when the core library has been loaded. */
void lock_class_report_all_waits(const struct core_library *library);

/* Call this when a recording of waits starts, in case the process was launched without one. */
void lock_class_tell_of_limits(void);

#endif
