/* The pieces of memory that Mono has registered as roots. It reports a root by its address alone.
 * It also registers some with the world stopped, so nothing here takes a lock or calls malloc. */
#ifndef PROFILER_ADAPTERS_MONO_REGIONS_H
#define PROFILER_ADAPTERS_MONO_REGIONS_H

#include "profiler/adapters/mono/api.h"

#include <stdatomic.h>

struct region {
    _Atomic uintptr_t start; /* 0 while the entry is free */
    _Atomic uintptr_t size;  /* 0 until it is filled in */
    MonoGCRootSource source;
    uint32_t thread; /* for a stack */
    const void *key;
    char name[48];
    struct region *next;
};

bool mono_listen_to_regions(MonoProfilerHandle handle);

/* With the world stopped. Sets SLOT to the offset in the region, or for a thread-static field to a
 * number that is the same on all threads. Returns null for an address in no region. */
const struct region *mono_region_at(uintptr_t address, uintptr_t *slot);

/* The recorder's id for the thread that the region belongs to, or 0. */
uint32_t mono_region_thread(const struct region *region);

/* Calls VISIT for the words of the calling thread's thread-static fields, until it returns true.
 * Returns false if it never does. */
bool mono_each_thread_static(bool (*visit)(void *const *word, uintptr_t slot, void *data),
                             void *data);
bool mono_has_thread_statics(void);

#endif
