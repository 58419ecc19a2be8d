#ifndef PROFILER_STOCK_ENTRY_H
#define PROFILER_STOCK_ENTRY_H

#include "profiler/compiler.h"

/* What the stand-in's mono_profiler_init_log() calls; CALLER is in the runtime. The library itself
 * must not have that name, or Mono would find it there whenever the library is loaded. */
EXPORTED void logprof_stand_in_for_stock(const char *description, const void *caller);

#endif
