/* System.Threading.Lock, of .NET 9 and later. It is written in C#, and Mono raises events only for
 * monitors. So its waits cannot be recorded, and the log of a program that uses it says so. */
#ifndef PROFILER_ADAPTERS_MONO_MANAGED_LOCK_H
#define PROFILER_ADAPTERS_MONO_MANAGED_LOCK_H

#include "profiler/adapters/mono/api.h"

/* For the launch, whatever its options, as a later recording may want lock waits. */
void mono_watch_for_managed_lock(MonoProfilerHandle handle);

/* For the start of a later recording. */
void mono_tell_of_managed_lock(void);

#endif
