/* The machine code that a runtime has generated, by address.
 *
 * The map has a lock of its own, taken before the epoch lock. Its holder never calls the runtime,
 * and code that is in the map stays readable while it is held. */
#ifndef PROFILER_CODE_MAP_H
#define PROFILER_CODE_MAP_H

#include "profiler/runtime.h"

struct code_entry {
    const uint8_t *start;
    size_t size;
    struct method_info *method; /* a key for named_runtime; null for an arena */
};

/* Replaces whatever overlaps. Returns the new entry's key, or null if memory ran out. */
const struct method_info *code_map_add(const uint8_t *start, size_t size,
                                       const struct method_info *method);
void code_map_remove(const uint8_t *start, size_t size);

/* An arena is memory that a runtime generates code into. Removing one removes that code too. */
void code_map_add_arena(const uint8_t *start, size_t size);
void code_map_remove_arena(const uint8_t *start);

/* Returns the code around PC, else the arena around it, with the lock held; or else null. */
const struct code_entry *code_map_lock_entry(uintptr_t pc);
void code_map_unlock(void);

#endif
