/* The methods whose calls are recorded. A hook runs where the collector cannot walk the stack, and
 * so must not call the runtime: each method is described here before it is compiled. */
#ifndef PROFILER_ADAPTERS_CORECLR_HOOKED_METHODS_H
#define PROFILER_ADAPTERS_CORECLR_HOOKED_METHODS_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/runtime/runtime.h"

/* It is never freed, as a thread may still have it among its open calls. */
struct hooked_method {
    clr_id function;
    clr_id module;
    struct method_info *info; /* null once the module is unloaded */
};

/* The runtime to name when recording a call. Its key for a method is a struct hooked_method. */
extern INTERNAL const struct runtime hooked_runtime;

/* Returns the same structure for each tier of FUNCTION, or null if memory has run out. */
const struct hooked_method *hooked_method_add(clr_id function, clr_id module,
                                              const struct method_info *info);

void hooked_methods_forget_module(clr_id module);

#endif
