#include "profiler/heap/origins.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    SMALLEST_OBJECT = 2 * sizeof(void *),
    AREA_SIZE = 16 << 20,
    AREA_LIMIT = 1 << 16, /* a terabyte of heap */
    AREA_ORIGINS = AREA_SIZE / SMALLEST_OBJECT,
};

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
    struct shadow *shadow = mmap(NULL, sizeof *shadow, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shadow != MAP_FAILED) {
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
    uintptr_t area = (uintptr_t)object / AREA_SIZE;
    for (uintptr_t probe = area; probe < area + AREA_LIMIT; probe++) {
        _Atomic(struct shadow *) *place = &shadows[probe % AREA_LIMIT];
        struct shadow *shadow = atomic_load_explicit(place, memory_order_acquire);
        if (UNLIKELY(!shadow) && (!add || !(shadow = add_shadow(place, area))))
            break;
        if (LIKELY(shadow->area == area))
            return &shadow->origins[(uintptr_t)object % AREA_SIZE / SMALLEST_OBJECT];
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
