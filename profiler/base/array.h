/* Growth for the arrays that each thread keeps. */
#ifndef PROFILER_BASE_ARRAY_H
#define PROFILER_BASE_ARRAY_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

/* Returns ITEMS with room for COUNT of them, or null, leaving ITEMS as they were. */
static inline void *array_reserve(void *items, uint32_t *capacity, size_t count, size_t item_size)
{
    if (items && count <= *capacity)
        return items;
    int host_errno = errno;
    size_t wanted = count < 16 ? 32 : 2 * count;
    void *grown = wanted <= UINT32_MAX ? reallocarray(items, wanted, item_size) : NULL;
    if (grown)
        *capacity = (uint32_t)wanted;
    errno = host_errno;
    return grown;
}

#endif
