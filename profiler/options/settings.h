/* What is to be recorded, in the form that event paths read it. */
#ifndef PROFILER_OPTIONS_SETTINGS_H
#define PROFILER_OPTIONS_SETTINGS_H

#include "profiler/base/attributes.h"
#include "profiler/options/options.h"

#include <stdatomic.h>

/* Those of the current recording, or of the last one. They are atomic because a thread may still be
 * reporting an event of one recording while the next is being set up. */
#define SETTING_MEMBER(type, name) _Atomic type name;
extern INTERNAL struct settings {
    atomic_uint features;
    OPTION_NUMBERS(SETTING_MEMBER)
} settings;

/* Copies the features and the numbers. */
void settings_apply(const struct options *options);

/* Those of settings.features that are not stopped; see session/switches.h. It is 0 between
 * recordings. */
extern INTERNAL atomic_uint active_features;

/* Any context. */
static inline bool is_recording(unsigned features)
{
    return atomic_load_explicit(&active_features, memory_order_relaxed) & features;
}

/* What the runtime was launched for. Some of a runtime's hooks can be chosen only then, and stay
 * for all later recordings. This is set before the adapter listens, and constant afterwards. */
extern INTERNAL struct launch {
    atomic_uint features;
    struct callspec callspec;
} launch;

/* Whether the place where each object was allocated is kept for heap shots; see heap/origins.h.
 * Where the log has the objects' addresses, its reader can work that out itself. */
static inline bool origins_are_followed(void)
{
    unsigned features = atomic_load_explicit(&launch.features, memory_order_relaxed);
    return (features & FEATURE_ALLOC) &&
           (features & (FEATURE_HEAPSHOT | FEATURE_HEAPSHOT_ON_SHUTDOWN)) &&
           !(features & FEATURE_OBJECT_ADDRESSES);
}

#endif
