#include "profiler/events/operation_table.h"

#include "profiler/base/attributes.h"
#include "profiler/base/id_map.h"
#include "profiler/base/memory.h"

#include <sched.h>
#include <sys/mman.h>

enum {
    SLOT_BITS = 18,
    SLOT_LIMIT = 1 << SLOT_BITS,
    PROBES = 16, /* before the table grows */
};

struct slot {
    _Alignas(64) struct operation operation;
    _Atomic uint64_t live_id; /* 0 while the slot is free */
    uint64_t uses;
    atomic_bool is_locked;
};

/* Only the pages of the slots that were ever used take memory. */
static struct {
    _Atomic(struct slot *) slots;
    _Atomic uint32_t size;
} table;

static bool try_lock(struct slot *slot)
{
    return !atomic_exchange_explicit(&slot->is_locked, true, memory_order_acquire);
}

static void unlock(struct slot *slot)
{
    atomic_store_explicit(&slot->is_locked, false, memory_order_release);
}

static uint64_t live_id(const struct slot *slot)
{
    return atomic_load_explicit(&slot->live_id, memory_order_relaxed);
}

static COLD struct slot *map_slots(void)
{
    struct slot *mapped = memory_map_zeros(SLOT_LIMIT * sizeof *mapped);
    if (mapped && !atomic_compare_exchange_strong(&table.slots, &(struct slot *){NULL}, mapped))
        munmap(mapped, SLOT_LIMIT * sizeof *mapped);
    return table.slots;
}

static struct operation *take_if_free(struct slot *slots, uint32_t index)
{
    struct slot *slot = &slots[index];
    if (live_id(slot) || !try_lock(slot))
        return NULL;
    if (live_id(slot)) {
        unlock(slot);
        return NULL;
    }
    slot->operation = (struct operation){.id = ++slot->uses << SLOT_BITS | index};
    atomic_store_explicit(&slot->live_id, slot->operation.id, memory_order_relaxed);
    return &slot->operation;
}

struct operation *operation_table_add(uint32_t hint)
{
    static _Atomic uint32_t searches;
    struct slot *slots = LIKELY(table.slots) ? table.slots : map_slots();
    if (!slots)
        return NULL;
    uint32_t size = table.size;
    struct operation *taken = hint < size ? take_if_free(slots, hint) : NULL;
    uint64_t random = taken ? 0 : ++searches;
    for (int probe = 0; !taken && size > 0 && probe < PROBES; probe++) {
        random = id_map_hash(random + 1);
        taken = take_if_free(slots, (uint32_t)(random >> 32) % size);
    }
    while (!taken && size < SLOT_LIMIT)
        if (atomic_compare_exchange_weak(&table.size, &size, size + 1))
            taken = take_if_free(slots, size++);
    return taken;
}

static struct operation *lock_slot(struct slot *slot, uint64_t id, uint64_t tries)
{
    for (; id && live_id(slot) == id && tries-- > 0; sched_yield()) {
        if (!try_lock(slot))
            continue;
        if (live_id(slot) == id)
            return &slot->operation;
        unlock(slot);
    }
    return NULL;
}

struct operation *operation_table_lock(uint64_t id)
{
    uint32_t index = id % SLOT_LIMIT;
    return id && index < table.size ? lock_slot(&table.slots[index], id, UINT64_MAX) : NULL;
}

void operation_table_unlock(struct operation *operation)
{
    unlock((struct slot *)operation);
}

uint32_t operation_table_remove(struct operation *operation)
{
    struct slot *slot = (struct slot *)operation;
    atomic_store_explicit(&slot->live_id, 0, memory_order_relaxed);
    unlock(slot);
    return (uint32_t)(slot - table.slots);
}

uint32_t operation_table_size(void)
{
    return table.size;
}

struct operation *operation_table_try_lock(uint32_t slot)
{
    const unsigned tries = 100;
    return lock_slot(&table.slots[slot], live_id(&table.slots[slot]), tries);
}
