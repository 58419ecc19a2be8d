/* .NET 10 makes boxes and some delegates by a fast path that tells no profiler. While every
 * allocation is wanted, the one method that takes that path is rewritten to go the usual way. */
#ifndef PROFILER_ADAPTERS_CORECLR_BOXING_H
#define PROFILER_ADAPTERS_CORECLR_BOXING_H

#include "profiler/adapters/coreclr/il_patches.h"

/* Call this in Initialize() to ask for the rewrite. */
void boxing_listen(void);

/* Call this when the core library has been loaded. */
void boxing_disable_fast_path(const struct core_library *library);

#endif
