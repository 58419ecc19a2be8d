/* Where each live object was allocated, kept in a shadow of the heap: four bytes for every sixteen.
 * An allocation or a move overwrites whatever a dead object left, so nothing is ever removed.
 *
 * No function takes a lock or calls malloc. */
#ifndef PROFILER_HEAP_ORIGINS_H
#define PROFILER_HEAP_ORIGINS_H

#include "profiler/options/settings.h"

static inline bool origins_are_followed(void)
{
    return (settings.features & (FEATURE_ALLOC | FEATURE_STOCK)) == FEATURE_ALLOC &&
           (settings.features & (FEATURE_HEAPSHOT | FEATURE_LAST_SHOT));
}

/* An origin of 0 is unknown. */
void origin_set(const void *object, uint32_t origin);
uint32_t origin_of(const void *object);

/* For a runtime that tells of moves by range, not by object. The first comes before any origin is
 * set, and doubles the shadow. */
void origins_expect_ranges(void);
void origins_move_range(uintptr_t from, uintptr_t to, size_t size);

#endif
