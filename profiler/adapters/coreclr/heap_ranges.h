/* The segments, or regions, of the runtime's heaps, as of the latest collection. */
#ifndef PROFILER_ADAPTERS_CORECLR_HEAP_RANGES_H
#define PROFILER_ADAPTERS_CORECLR_HEAP_RANGES_H

#include "profiler/adapters/coreclr/api.h"

struct heap_ranges {
    struct clr_heap_range *items; /* by rising address */
    uint32_t count;
    uint32_t capacity;
};

/* Replaces the content of RANGES. On failure it is left empty. */
void heap_ranges_read(struct heap_ranges *ranges);

/* Whether OBJECT, which the calling thread has just allocated, is on the pinned object heap. */
bool is_on_pinned_heap(clr_id object);

/* Call this at the end of each collection, after which a region may serve another heap. */
void heap_ranges_have_changed(void);

#endif
