/* Heap shots. The callbacks for heap walks would turn background collection off, so the walk comes
 * as the runtime's own events, in a collection that is forced for it.
 *
 * The runtime walks the heap before it updates the bounds of its generations, and gives no offsets;
 * so the walk only notes where objects lie, and they are written after it. */
#ifndef PROFILER_ADAPTERS_CORECLR_SHOTS_H
#define PROFILER_ADAPTERS_CORECLR_SHOTS_H

#include "profiler/adapters/coreclr/heap_ranges.h"

/* Call this at the start of each collection. */
void coreclr_begin_shot_if_due(bool is_full);

/* Call this at the end of each collection. Returns the number of its shot, or 0 if it had none. */
uint32_t coreclr_finish_shot(const struct heap_ranges *ranges);

#endif
