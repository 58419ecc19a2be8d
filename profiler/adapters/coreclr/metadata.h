/* CoreCLR as the recorder sees it. Its keys are the runtime's function and class ids. */
#ifndef PROFILER_ADAPTERS_CORECLR_METADATA_H
#define PROFILER_ADAPTERS_CORECLR_METADATA_H

#include "profiler/base/attributes.h"
#include "profiler/runtime/runtime.h"

extern INTERNAL const struct runtime coreclr_runtime;

/* Its address is a key for System.Threading.Lock, whose objects cannot be asked for their class. */
extern INTERNAL const char coreclr_lock_class;

#endif
