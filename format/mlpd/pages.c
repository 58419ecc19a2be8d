#include "format/mlpd/pages.h"

#include <sys/mman.h>

enum {
    INITIAL_SIZE = 4096
};

bool pages_grow(struct pages *pages, size_t size)
{
    size_t larger = pages->size ? pages->size : INITIAL_SIZE;
    while (larger < size)
        larger *= 2;
    void *start = pages->start ? mremap(pages->start, pages->size, larger, MREMAP_MAYMOVE)
                               : mmap(NULL, larger, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return false;
    *pages = (struct pages){start, larger};
    return true;
}

void pages_free(struct pages *pages)
{
    if (pages->start)
        munmap(pages->start, pages->size);
    *pages = (struct pages){0};
}
