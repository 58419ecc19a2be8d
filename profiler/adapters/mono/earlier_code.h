/* Mono makes its first trampolines before it loads profilers, so it never reports their chunk. */
#ifndef PROFILER_ADAPTERS_MONO_EARLIER_CODE_H
#define PROFILER_ADAPTERS_MONO_EARLIER_CODE_H

#include <stdint.h>

/* They are in the only memory that is anonymous, writable and executable at that time. Finding it
 * comes before the recorder maps memory of its own, and adding it after the start. */
void mono_find_earlier_chunks(void);
void mono_add_earlier_chunks(void);

/* QEMU may list that memory as one with its neighbours, and so hide it. The first code that Mono
 * does report follows closely in the same chunk. That serves for stacks, but cannot be read. */
void mono_infer_earlier_chunk(const uint8_t *reported);

#endif
