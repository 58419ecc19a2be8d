#include "profiler/adapters/coreclr/heap_ranges.h"

#include "format/events.h"
#include "profiler/base/array.h"

#include <stdatomic.h>

enum {
    BLOCK_BITS = 16,   /* an aligned block of this size is never shared between heaps */
    ADDRESS_BITS = 56, /* the most that a CPU gives a process */
};

static _Atomic uint64_t change_count;

/* Asking the runtime takes a lock and a search, so each thread remembers a block that is not
 * pinned. */
static FAST_THREAD_LOCAL uint64_t unpinned_block_key;

static int lower_first(const void *a, const void *b)
{
    uintptr_t first = ((const struct clr_heap_range *)a)->start;
    uintptr_t second = ((const struct clr_heap_range *)b)->start;
    return (first > second) - (first < second);
}

void heap_ranges_read(struct heap_ranges *ranges)
{
    ranges->count = 0;
    uint32_t count = 0;
    while (CLR(GetGenerationBounds, ranges->capacity, &count, ranges->items)) {
        if (ranges->items && count <= ranges->capacity) {
            ranges->count = count;
            qsort(ranges->items, count, sizeof *ranges->items, lower_first);
            return;
        }
        void *items = array_reserve(ranges->items, &ranges->capacity, count, sizeof *ranges->items);
        if (!items)
            return;
        ranges->items = items;
    }
}

/* The number of OBJECT's block, with the count of changes above it, so that a change makes every
 * thread's key stale. */
static uint64_t block_key(clr_id object)
{
    uint64_t block = (uint64_t)(uintptr_t)object >> BLOCK_BITS;
    uint64_t changes = atomic_load_explicit(&change_count, memory_order_relaxed);
    return block ^ (changes << (ADDRESS_BITS - BLOCK_BITS));
}

bool is_on_pinned_heap(clr_id object)
{
    uint64_t key = block_key(object);
    if (LIKELY(key == unpinned_block_key))
        return false;
    struct clr_heap_range range;
    if (CLR(GetObjectGeneration, object, &range) && range.heap == HEAP_PINNED)
        return true;
    unpinned_block_key = key;
    return false;
}

void heap_ranges_have_changed(void)
{
    change_count++;
}
