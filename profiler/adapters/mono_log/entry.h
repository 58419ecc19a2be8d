#ifndef PROFILER_ADAPTERS_MONO_LOG_ENTRY_H
#define PROFILER_ADAPTERS_MONO_LOG_ENTRY_H

#include "profiler/base/attributes.h"

/* What the stand-in's mono_profiler_init_log() calls; CALLER is in the runtime. The library itself
 * must not have that name, or Mono would find it there whenever the library is loaded. */
EXPORTED void logprof_stand_in_for_stock(const char *description, const void *caller);

#endif
