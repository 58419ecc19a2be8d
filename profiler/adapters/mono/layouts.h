/* The name and fields of every class that has a vtable. A heap shot cannot ask Mono for them, as
 * that takes locks, so they are noted as each class is loaded. */
#ifndef PROFILER_ADAPTERS_MONO_LAYOUTS_H
#define PROFILER_ADAPTERS_MONO_LAYOUTS_H

#include "profiler/adapters/mono/api.h"
#include "profiler/heap/collection.h"

struct layout {
    uintptr_t key;
    _Atomic(struct layout *) next;
    struct class_layout class;
    bool is_weak_table;
    struct field_info *statics;
    uint32_t static_count;
    MonoDomain *domain;
};

bool mono_listen_to_layouts(MonoProfilerHandle handle);

/* For when the runtime is ready to name classes. Heap shots can be taken from then on. */
void mono_layouts_start(void);

/* With the world stopped. Neither returns null. The second's layout has that field as its one
 * static, at offset 0. */
struct layout *mono_layout_of(const void *vtable);
const struct layout *mono_layout_of_thread_static(uintptr_t slot);

#endif
