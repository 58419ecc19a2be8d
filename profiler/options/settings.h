/* What the recorder is to record. */
#ifndef PROFILER_OPTIONS_SETTINGS_H
#define PROFILER_OPTIONS_SETTINGS_H

#include "profiler/base/attributes.h"
#include "profiler/options/options.h"

#include <stdatomic.h>

/* Set before the first event, and constant afterwards but for its atomic members. */
extern INTERNAL struct options settings;

/* Those of settings.features that are not stopped; see switches.h. */
extern INTERNAL atomic_uint active_features;

/* Any context. */
static inline bool is_recording(unsigned features)
{
    return atomic_load_explicit(&active_features, memory_order_relaxed) & features;
}

#endif
