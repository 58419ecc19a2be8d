#include "profiler/heap/origins.h"

#include "profiler/base/memory.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    WORD_BITS = 3,
    AREA_ORIGINS = 1 << 20,
    AREA_LIMIT = 1 << 16, /* a terabyte of heap, or half of one */
};

/* No object is smaller than two words, so a place for every two tells them apart. */
static unsigned place_bits = WORD_BITS + 1;

struct shadow {
    uintptr_t area;
    uint32_t origins[AREA_ORIGINS];
};

/* Open addressing. Neighbouring areas get neighbouring places, so few of its pages are touched. */
static _Atomic(struct shadow *) shadows[AREA_LIMIT];

/* Returns what is at PLACE afterwards, which another thread may have put there. */
static COLD struct shadow *add_shadow(_Atomic(struct shadow *) *place, uintptr_t area)
{
    int host_errno = errno;
    struct shadow *found = NULL;
    struct shadow *shadow = memory_map_zeros(sizeof *shadow);
    if (shadow) {
        madvise(shadow, sizeof *shadow, MADV_NOHUGEPAGE);
        shadow->area = area;
        if (atomic_compare_exchange_strong(place, &found, shadow))
            found = shadow;
        else
            munmap(shadow, sizeof *shadow);
    }
    errno = host_errno;
    return found;
}

static ALWAYS_INLINE uint32_t *find(const void *object, bool add)
{
    uintptr_t index = (uintptr_t)object >> place_bits;
    uintptr_t area = index / AREA_ORIGINS;
    for (uintptr_t probe = area; probe < area + AREA_LIMIT; probe++) {
        _Atomic(struct shadow *) *place = &shadows[probe % AREA_LIMIT];
        struct shadow *shadow = atomic_load_explicit(place, memory_order_acquire);
        if (UNLIKELY(!shadow) && add)
            shadow = add_shadow(place, area);
        if (UNLIKELY(!shadow))
            break;
        if (LIKELY(shadow->area == area))
            return &shadow->origins[index % AREA_ORIGINS];
    }
    return NULL;
}

void origin_set(const void *object, uint32_t origin)
{
    uint32_t *place = find(object, origin != 0);
    if (place)
        *place = origin;
}

uint32_t origin_of(const void *object)
{
    const uint32_t *place = find(object, false);
    return place ? *place : 0;
}

void origins_expect_ranges(void)
{
    place_bits = WORD_BITS;
}

/* Objects slide downwards where the ranges overlap, so going upwards overwrites nothing unread. */
void origins_move_range(uintptr_t from, uintptr_t to, size_t size)
{
    for (size_t offset = 0; offset < size && from != to; offset += 1 << WORD_BITS)
        origin_set((const void *)(to + offset), origin_of((const void *)(from + offset)));
}
