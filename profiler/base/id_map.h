/* A hash table from one word to another that threads read without a lock while one, holding the
 * epoch lock, adds to it. Zero is neither a key nor a value.
 *
 * A table that is outgrown or retired stays mapped but gives its pages back, and so reads as zeros.
 * To a reader that is still inside, this is a miss like any other: it then takes the lock. */
#ifndef PROFILER_BASE_ID_MAP_H
#define PROFILER_BASE_ID_MAP_H

#include "profiler/base/attributes.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ID_MAP_FIRST_BITS = 8,
    ID_MAP_LAST_BITS = 19,
    ID_MAP_CAPACITY = (1 << ID_MAP_LAST_BITS) / 4 * 3,
    ID_MAP_SHIFT_MASK = 63,
};

struct id_slot {
    _Atomic uint64_t key;
    _Atomic uint64_t value;
};

struct id_map {
    _Atomic uintptr_t table; /* the slots' address, plus the shift from a hash to an index */
    uint32_t count;
    uint32_t table_count;
    struct id_slot *tables[ID_MAP_LAST_BITS - ID_MAP_FIRST_BITS + 1];
};

static inline uint64_t id_map_hash(uint64_t key)
{
    return key * UINT64_C(0x9E3779B97F4A7C15);
}

/* Goes on from HASH, which is 0 at first. TEXT may be null. */
static inline uint64_t id_map_hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = id_map_hash((hash ^ hash >> 32) + (unsigned char)*text);
    return hash;
}

/* Returns 0 if KEY is absent. */
static ALWAYS_INLINE uint64_t id_map_get(const struct id_map *map, uint64_t key)
{
    uintptr_t table = atomic_load_explicit(&map->table, memory_order_acquire);
    unsigned shift = table & ID_MAP_SHIFT_MASK;
    const struct id_slot *slots = (const struct id_slot *)(table - shift);
    for (uint64_t i = id_map_hash(key) >> shift;; i = (i + 1) & (UINT64_MAX >> shift)) {
        uint64_t found = atomic_load_explicit(&slots[i].key, memory_order_acquire);
        if (LIKELY(found == key))
            return atomic_load_explicit(&slots[i].value, memory_order_relaxed);
        if (found == 0)
            return 0;
    }
}

void id_map_init(struct id_map *map);

/* Makes room for one id_map_add(). Fails at ID_MAP_CAPACITY, or when memory runs out. */
bool id_map_reserve(struct id_map *map);
void id_map_add(struct id_map *map, uint64_t key, uint64_t value);

/* Gives the memory back; readers may still come. */
void id_map_retire(struct id_map *map);

/* For when no reader can come any more. */
void id_map_destroy(struct id_map *map);

#endif
