/* The few methods of the core library to which all of its ways to block come down. The option
 * `waits` has Mono instrument them. */
#ifndef PROFILER_ADAPTERS_MONO_BLOCKING_CALLS_H
#define PROFILER_ADAPTERS_MONO_BLOCKING_CALLS_H

#include "profiler/adapters/mono/api.h"

enum blocking_role {
    BLOCKS_NOT,
    BLOCKS,
    BLOCKS_AND_IS_COUNTED, /* the option `calls` wants it too */
};

/* Call this as METHOD is compiled. Returns whether it is one of them, and if so remembers it. */
bool blocking_calls_consider(MonoMethod *method, bool is_counted);

/* For a method that has been considered. It takes no lock and does not call the runtime. */
enum blocking_role blocking_role_of(const MonoMethod *method);

#endif
