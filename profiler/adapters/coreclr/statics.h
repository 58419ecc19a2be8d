/* Static fields. The runtime keeps them in arrays of objects, and reports only those as roots. */
#ifndef PROFILER_ADAPTERS_CORECLR_STATICS_H
#define PROFILER_ADAPTERS_CORECLR_STATICS_H

#include "profiler/adapters/coreclr/api.h"

/* The places in those arrays that have been reported as roots, in rising order. */
struct static_slots {
    clr_id *addresses;
    uint32_t count;
    uint32_t capacity;
};

/* Call this with the program stopped. It reports each field that holds an object, as a root unless
 * its class is collectible. */
void statics_report(struct static_slots *slots);

/* Call this before MODULE is unloaded. */
void statics_forget_module(clr_id module);

#endif
