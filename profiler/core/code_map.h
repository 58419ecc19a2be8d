/* The machine code that a runtime has generated, by address.
 *
 * It is kept up to date between recordings too. The map has a lock of its own, taken before the
 * epoch lock. Its holder never calls the runtime, and code that is in the map stays readable while
 * it is held. */
#ifndef PROFILER_CORE_CODE_MAP_H
#define PROFILER_CORE_CODE_MAP_H

#include "profiler/runtime/runtime.h"

struct code_entry {
    struct code_info code; /* its method is a key for metadata_copy_runtime, or null for an arena */
    uint64_t since_ticks;  /* before then, the addresses meant something else */
    uint64_t perf_number;
};

/* Whether the map takes such a range: one that is not empty and does not wrap around. */
bool code_map_is_range(const uint8_t *start, size_t size);

/* Copies ENTRY, with METHOD as its method, replacing whatever overlaps.
 * Returns the copy's key, or null. */
const struct method_info *code_map_add(struct code_entry entry, const struct method_info *method);
void code_map_remove(const uint8_t *start, size_t size);

/* Moves the code that starts at FROM. Returns its entry with the lock held, or null. */
const struct code_entry *code_map_move(const uint8_t *from, const uint8_t *to);

/* An arena is memory that a runtime generates code into. Removing one removes that code too. */
void code_map_add_arena(const uint8_t *start, size_t size);
void code_map_remove_arena(const uint8_t *start);

/* Returns the code around PC, else the arena around it, with the lock held; or else null. */
const struct code_entry *code_map_lock_entry(uintptr_t pc);
void code_map_unlock(void);

#endif
