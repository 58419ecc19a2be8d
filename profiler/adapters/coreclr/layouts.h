/* The classes that a heap shot meets. They are described afresh for each shot, so none is stale. */
#ifndef PROFILER_ADAPTERS_CORECLR_LAYOUTS_H
#define PROFILER_ADAPTERS_CORECLR_LAYOUTS_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/base/id_map.h"
#include "profiler/heap/collection.h"

struct layout {
    struct class_layout class;
    bool is_weak_table; /* the entries of a ConditionalWeakTable */
    uint32_t field_capacity;
    struct layout *next;
};

struct layouts {
    struct id_map by_class;
    struct layout *all;
};

void layouts_init(struct layouts *layouts);
void layouts_free(struct layouts *layouts);

/* Returns null if memory runs out. */
struct layout *layout_of(struct layouts *layouts, clr_id class);

/* Finds a field of CLASS that fills a word, such as a reference. This works in any callback. */
bool find_field_offset(clr_id class, const char *name, uint32_t *offset);

#endif
