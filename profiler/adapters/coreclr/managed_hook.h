/* Runs the managed hook on .NET, and has async methods call it as they suspend.
 *
 * The runtime's own start-up hooks end the process if anything fails, and can be turned off. So
 * the core library's start-up code is patched to load the hook instead. */
#ifndef PROFILER_ADAPTERS_CORECLR_MANAGED_HOOK_H
#define PROFILER_ADAPTERS_CORECLR_MANAGED_HOOK_H

#include "profiler/adapters/coreclr/il_patches.h"

/* Call this when the core library has been loaded. Does nothing unless the options need the hook.
 */
void managed_hook_install(const struct core_library *library);

#endif
