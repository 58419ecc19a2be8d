/* The fields of Mono's classes that hold references. Those within structures are named OUTER.INNER.
 * For ordinary callbacks. If memory runs out, some fields stay without a name. */
#ifndef PROFILER_ADAPTERS_MONO_FIELDS_H
#define PROFILER_ADAPTERS_MONO_FIELDS_H

#include "profiler/adapters/mono/api.h"
#include "profiler/heap/collection.h"

struct field_list {
    struct field_info *fields;
    uint32_t count;
    uint32_t capacity;
};

/* Those of an instance, or of an array's element. */
struct field_list mono_instance_fields(MonoClass *class);
struct field_list mono_static_fields(MonoClass *class);

/* Their offsets are slots, as mono_region_at() gives them. */
struct field_list mono_thread_static_fields(MonoVTable *vtable);

void field_list_free(struct field_info *fields, uint32_t count);

#endif
