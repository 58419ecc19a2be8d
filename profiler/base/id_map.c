#include "profiler/base/id_map.h"

#include <sys/mman.h>

/* What a map reads as until its first entry, so that an unused one costs no mapping. The largest
 * shift leaves one bit of a hash, and so needs two slots. */
static const _Alignas(ID_MAP_SHIFT_MASK + 1) struct id_slot no_slots[2];

static unsigned table_bits(uint32_t index)
{
    return ID_MAP_FIRST_BITS + index;
}

static size_t table_slots(uint32_t index)
{
    return (size_t)1 << table_bits(index);
}

static size_t table_bytes(uint32_t index)
{
    return table_slots(index) * sizeof(struct id_slot);
}

void id_map_init(struct id_map *map)
{
    *map = (struct id_map){.table = (uintptr_t)no_slots + ID_MAP_SHIFT_MASK};
}

static void insert(struct id_map *map, uint32_t index, uint64_t key, uint64_t value)
{
    struct id_slot *slots = map->tables[index];
    uint64_t i = id_map_hash(key) >> (64 - table_bits(index));
    while (atomic_load_explicit(&slots[i].key, memory_order_relaxed) != 0)
        i = (i + 1) & (table_slots(index) - 1);
    atomic_store_explicit(&slots[i].value, value, memory_order_relaxed);
    atomic_store_explicit(&slots[i].key, key, memory_order_release);
}

static bool grow(struct id_map *map)
{
    uint32_t index = map->table_count;
    struct id_slot *slots = mmap(NULL, table_bytes(index), PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (slots == MAP_FAILED)
        return false;
    map->tables[index] = slots;
    for (size_t i = 0; index > 0 && i < table_slots(index - 1); i++) {
        const struct id_slot *old = &map->tables[index - 1][i];
        if (old->key)
            insert(map, index, old->key, old->value);
    }
    atomic_store_explicit(&map->table, (uintptr_t)slots + 64 - table_bits(index),
                          memory_order_release);
    id_map_retire(map);
    map->table_count++;
    return true;
}

/* A second probe is a mispredicted branch on the event path, so small tables stay a quarter full.
 * Large ones, whose size matters, stay half full, and the last may fill further. */
static size_t table_capacity(uint32_t index)
{
    enum {
        SMALL_TABLE_BITS = 13
    };
    if (table_bits(index) == ID_MAP_LAST_BITS)
        return ID_MAP_CAPACITY;
    return table_slots(index) / (table_bits(index) <= SMALL_TABLE_BITS ? 4 : 2);
}

bool id_map_reserve(struct id_map *map)
{
    if (map->table_count > 0 && map->count < table_capacity(map->table_count - 1))
        return true;
    return map->table_count < ARRAY_LENGTH(map->tables) && grow(map);
}

void id_map_add(struct id_map *map, uint64_t key, uint64_t value)
{
    insert(map, map->table_count - 1, key, value);
    map->count++;
}

void id_map_retire(struct id_map *map)
{
    if (map->table_count > 0)
        madvise(map->tables[map->table_count - 1], table_bytes(map->table_count - 1),
                MADV_DONTNEED);
}

void id_map_destroy(struct id_map *map)
{
    for (uint32_t index = 0; index < map->table_count; index++)
        munmap(map->tables[index], table_bytes(index));
}
