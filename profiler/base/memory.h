/* Memory straight from the kernel, for code that may not call malloc. */
#ifndef PROFILER_BASE_MEMORY_H
#define PROFILER_BASE_MEMORY_H

#include <stddef.h>

/* Returns zeros that take up memory only where they are touched, or null. munmap() frees them. */
void *memory_map_zeros(size_t size);

/* Gives the pages of any mapping back, and leaves private zeros in their place. A thread that is
 * still using them comes to no harm. Safe in a signal handler. */
void memory_replace_with_zeros(void *start, size_t size);

#endif
