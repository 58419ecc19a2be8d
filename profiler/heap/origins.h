/* Where each live object was allocated, kept in a shadow of the heap: four bytes for every sixteen.
 * An allocation or a move overwrites whatever a dead object left, so nothing is ever removed.
 *
 * No function takes a lock or calls malloc. */
#ifndef PROFILER_HEAP_ORIGINS_H
#define PROFILER_HEAP_ORIGINS_H

#include "profiler/options/settings.h"

#include <stddef.h>

/* An origin of 0 is unknown. */
void origin_set(const void *object, uint32_t origin);
uint32_t origin_of(const void *object);

/* For a runtime that tells of moves by range, not by object. Call it before any origin is set. It
 * doubles the size of the shadow. */
void origins_expect_ranges(void);
void origins_move_range(uintptr_t from, uintptr_t to, size_t size);

#endif
