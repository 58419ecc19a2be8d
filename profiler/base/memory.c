#include "profiler/base/memory.h"

#include <sys/mman.h>

#define ZEROS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* ThreadSanitizer takes a new mapping for a store to each of its bytes by the calling thread. The
 * kernel exchanges the pages atomically, so there is no race with their users. */
#ifdef __SANITIZE_THREAD__
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
#else
#define AnnotateIgnoreWritesBegin(file, line)
#define AnnotateIgnoreWritesEnd(file, line)
#endif

void *memory_map_zeros(size_t size)
{
    void *zeros = mmap(NULL, size, PROT_READ | PROT_WRITE, ZEROS, -1, 0);
    return zeros == MAP_FAILED ? NULL : zeros;
}

void memory_replace_with_zeros(void *start, size_t size)
{
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    (void)mmap(start, size, PROT_READ | PROT_WRITE, ZEROS | MAP_FIXED, -1, 0);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}
