#include "profiler/adapters/mono/heap.h"

#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/layouts.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/adapters/mono/regions.h"
#include "profiler/options/settings.h"

#include <string.h>

enum {
    LARGEST_SMALL_OBJECT = 8000
};

static MonoProfilerHandle listener; /* null unless roots can be named */

static const char *field_at(const struct field_info *fields, uint32_t count, uintptr_t offset)
{
    for (uint32_t i = 0; i < count; i++)
        if (fields[i].offset == offset)
            return fields[i].name;
    return "?";
}

static struct root_info static_root(enum root_kind kind, const struct layout *layout,
                                    uintptr_t offset)
{
    return (struct root_info){kind, 0, layout->class.name,
                              field_at(layout->statics, layout->static_count, offset)};
}

/* Returns false for a value of a weak table, which the walk reports with its key. */
static bool name_root(uintptr_t address, struct root_info *root)
{
    uintptr_t slot;
    const struct region *region = mono_region_at(address, &slot);
    *root =
        (struct root_info){.kind = ROOT_RUNTIME, .name = region ? region->name : "unregistered"};
    switch (region ? region->source : MONO_ROOT_SOURCE_EXTERNAL) {
    case MONO_ROOT_SOURCE_STATIC:
        *root = static_root(ROOT_STATIC, mono_layout_of(region->key), slot);
        break;
    case MONO_ROOT_SOURCE_THREAD_STATIC:
        *root = static_root(ROOT_THREAD_STATIC, mono_layout_of_thread_static(slot), 0);
        root->thread = mono_region_thread(region);
        break;
    case MONO_ROOT_SOURCE_STACK:
    case MONO_ROOT_SOURCE_HANDLE:
        *root = (struct root_info){.kind = ROOT_STACK, .thread = mono_region_thread(region)};
        break;
    case MONO_ROOT_SOURCE_GC_HANDLE:
        *root = (struct root_info){.kind = ROOT_HANDLE,
                                   .name = strstr(region->name, "Pinned") ? "pinned" : "normal"};
        break;
    case MONO_ROOT_SOURCE_FINALIZER_QUEUE:
        *root = (struct root_info){.kind = ROOT_FINALIZER_QUEUE};
        break;
    case MONO_ROOT_SOURCE_EPHEMERON:
        return false;
    default:
        break;
    }
    return true;
}

static void on_roots(MonoProfiler *profiler UNUSED, uint64_t count,
                     const mono_byte *const *addresses, MonoObject *const *objects)
{
    struct root_info root;
    for (uint64_t i = 0; i < count; i++)
        if (name_root((uintptr_t)addresses[i], &root))
            collection_root(objects[i], &root);
}

void mono_report_roots(bool wanted)
{
    if (listener)
        mono.set_gc_roots(listener, wanted ? on_roots : NULL);
}

/* The walk shows none of these references. An entry that was removed has no value. */
static void report_weak_table(MonoArray *table)
{
    const void *const *pairs =
        (const void *const *)mono.array_addr_with_size(table, 2 * sizeof *pairs, 0);
    for (uintptr_t i = 0, length = mono.array_length(table); i < length; i++)
        if (pairs[2 * i] && pairs[2 * i + 1])
            shot_dependent(pairs[2 * i], pairs[2 * i + 1]);
}

static void report_object(MonoObject *object)
{
    struct layout *layout = mono_layout_of(object->vtable);
    uint64_t size = layout->class.size ? layout->class.size : mono_runtime.object_size(object);
    enum heap old_heap = size > LARGEST_SMALL_OBJECT ? HEAP_LARGE : HEAP_GEN1;
    shot_object(object, &layout->class, size,
                mono.gc_get_generation(object) == 0 ? HEAP_GEN0 : old_heap);
    if (layout->is_weak_table)
        report_weak_table((MonoArray *)object);
}

/* SLOT_SIZE is 0 if this call only has more references of the previous object. Otherwise it may
 * exceed the object's own size. */
static int on_object(MonoObject *object, MonoClass *class UNUSED, uintptr_t slot_size,
                     uintptr_t count, MonoObject **targets, uintptr_t *offsets, void *data UNUSED)
{
    if (slot_size)
        report_object(object);
    shot_references(count, (const void *const *)targets, offsets);
    return 0;
}

bool mono_walk_heap(void)
{
    return mono.gc_walk_heap(0, on_object, NULL) == 0;
}

bool mono_listen_to_heap(MonoProfilerHandle handle)
{
    if (!MONO_HAS_ALL(MONO_HEAP_FUNCTIONS) || !mono.class_get_name || !mono.set_gc_roots ||
        !mono_can_attach_helper_threads() || !mono_listen_to_regions(handle) ||
        !mono_listen_to_layouts(handle) ||
        (origins_are_followed() && !mono_listen_to_moves(handle)))
        return false;
    listener = handle;
    return true;
}
