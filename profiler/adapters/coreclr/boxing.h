/* .NET 10 makes boxes and some delegates by a shortcut that tells no profiler. While every
 * allocation is wanted, the one method that takes the shortcut is rewritten to go the usual way. */
#ifndef PROFILER_ADAPTERS_CORECLR_BOXING_H
#define PROFILER_ADAPTERS_CORECLR_BOXING_H

#include "profiler/adapters/coreclr/il_patches.h"

/* For Initialize(), and for when the core library has been loaded. */
void boxing_listen(void);
void boxing_close_shortcut(const struct core_library *library);

#endif
