#include "profiler/adapters/coreclr/heap_ranges.h"

#include "format/events.h"
#include "profiler/base/array.h"

#include <stdatomic.h>

enum {
    BLOCK_BITS = 16 /* no such block is shared between heaps */
};

static _Atomic uint64_t changes;

/* Asking takes a lock and a search, so each thread remembers a block that is not pinned. */
static FAST_THREAD_LOCAL uint64_t ordinary_block;

static int lower_first(const void *a, const void *b)
{
    uintptr_t first = ((const struct clr_heap_range *)a)->start;
    uintptr_t second = ((const struct clr_heap_range *)b)->start;
    return (first > second) - (first < second);
}

void heap_ranges_read(struct heap_ranges *ranges)
{
    ranges->count = 0;
    for (uint32_t count = 0; CLR(GetGenerationBounds, ranges->capacity, &count, ranges->items);) {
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

bool is_on_pinned_heap(clr_id object)
{
    uint64_t block = (uint64_t)(uintptr_t)object >> BLOCK_BITS ^
                     atomic_load_explicit(&changes, memory_order_relaxed) << (56 - BLOCK_BITS);
    if (LIKELY(block == ordinary_block))
        return false;
    struct clr_heap_range range;
    if (CLR(GetObjectGeneration, object, &range) && range.heap == HEAP_PINNED)
        return true;
    ordinary_block = block;
    return false;
}

void heap_ranges_have_changed(void)
{
    changes++;
}
