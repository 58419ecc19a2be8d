/* Arrays that grow without malloc, which the recorder's writer thread may not call. */
#ifndef FORMAT_MLPD_PAGES_H
#define FORMAT_MLPD_PAGES_H

#include <stdbool.h>
#include <stddef.h>

struct pages {
    void *start; /* it moves as the array grows; new bytes are zero */
    size_t size;
};

bool pages_grow(struct pages *pages, size_t size);
void pages_free(struct pages *pages);

/* Returns the item at INDEX, growing the array if need be, or null if memory has run out. */
static inline void *pages_item(struct pages *pages, size_t index, size_t item_size)
{
    size_t end = (index + 1) * item_size;
    if (end > pages->size && !pages_grow(pages, end))
        return NULL;
    return (char *)pages->start + end - item_size;
}

#endif
