#include "profiler/adapters/coreclr/shot_objects.h"

#include "profiler/adapters/coreclr/layouts.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/statics.h"

#include <stdlib.h>

/* Objects come by rising address, so the next slot and range are never behind. */
struct writer {
    struct walk_notes *notes;
    const struct heap_ranges *ranges;
    uint32_t range;
    struct static_slots slots;
    uint32_t slot;
    struct layouts layouts;
};

/* Returns HEAP_COUNT for a frozen object: a literal or a type, which holds no other and is on no
 * heap that is collected. */
static enum heap heap_of(struct writer *writer, uintptr_t object)
{
    const struct clr_heap_range *ranges = writer->ranges->items;
    while (writer->range + 1 < writer->ranges->count && ranges[writer->range + 1].start <= object)
        writer->range++;
    const struct clr_heap_range *range = &ranges[writer->range];
    return object - range->start < range->reserved && range->heap < HEAP_COUNT
               ? (enum heap)range->heap
               : HEAP_COUNT;
}

static bool is_static_slot(struct writer *writer, const clr_id *slot)
{
    const struct static_slots *slots = &writer->slots;
    while (writer->slot < slots->count &&
           (uintptr_t)slots->addresses[writer->slot] < (uintptr_t)slot)
        writer->slot++;
    return writer->slot < slots->count && slots->addresses[writer->slot] == slot;
}

static clr_bool write_reference(clr_id object, const clr_id *slot, void *writer)
{
    uintptr_t offset = (uintptr_t)slot - (uintptr_t)object;
    if (*slot && !is_static_slot(writer, slot))
        shot_references(1, slot, &offset);
    return true;
}

/* Each entry holds a dependent handle, as a number. */
static void write_weak_table(const struct walk_notes *notes, const clr_id *words, size_t count)
{
    for (size_t i = 0; i < count && notes->dependent_count > 0; i++) {
        struct dependent *entry = bsearch(&words[i], notes->dependents, notes->dependent_count,
                                          sizeof *entry, clr_compare_ids);
        if (entry && entry->key) {
            shot_dependent(entry->key, entry->value);
            entry->key = NULL;
        }
    }
}

/* Returns its size, or 0 on failure. */
static uint64_t write_object(struct writer *writer, clr_id object)
{
    clr_id class;
    struct layout *layout =
        CLR(GetClassFromObject, object, &class) ? layout_of(&writer->layouts, class) : NULL;
    if (!layout)
        return 0;
    uint64_t size = coreclr_runtime.object_size(object);
    enum heap heap = heap_of(writer, (uintptr_t)object);
    if (heap == HEAP_COUNT)
        return size;
    shot_object(object, &layout->class, size, heap);
    (void)CLR(EnumerateObjectReferences, object, write_reference, writer);
    if (layout->is_weak_table) /* its size counts the header before it */
        write_weak_table(writer->notes, object, size / sizeof(clr_id) - 1);
    return size;
}

static bool write_run(struct writer *writer, struct object_run run)
{
    for (uint64_t size; run.start < run.end; run.start += size)
        if (!(size = write_object(writer, run.start)))
            return false;
    return true;
}

bool write_shot_objects(struct walk_notes *notes, const struct heap_ranges *ranges)
{
    if (ranges->count == 0)
        return false;
    struct writer writer = {.notes = notes, .ranges = ranges};
    layouts_init(&writer.layouts);
    statics_report(&writer.slots);
    if (notes->run_count > 0)
        qsort(notes->runs, notes->run_count, sizeof *notes->runs, clr_compare_ids);
    if (notes->dependent_count > 0)
        qsort(notes->dependents, notes->dependent_count, sizeof *notes->dependents,
              clr_compare_ids);

    bool whole = true;
    for (uint32_t i = 0; i < notes->run_count; i++)
        whole &= write_run(&writer, notes->runs[i]);
    for (uint32_t i = 0; i < notes->dependent_count; i++)
        if (notes->dependents[i].key)
            shot_dependent_without_table(notes->dependents[i].key, notes->dependents[i].value);
    layouts_free(&writer.layouts);
    free(writer.slots.addresses);
    return whole;
}
