#include "profiler/adapters/coreclr/shot_objects.h"

#include "profiler/adapters/coreclr/layouts.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/statics.h"

#include <stdlib.h>

/* Objects are written in the order of their addresses, so the two indexes only move forwards. */
struct writer {
    struct walk_notes *notes;
    const struct heap_ranges *ranges;
    uint32_t range_index;
    struct static_slots slots;
    uint32_t slot_index;
    struct layouts layouts;
    uint64_t object_size; /* of the object whose references are being written */
};

#define FROZEN_HEAP HEAP_COUNT

/* Returns FROZEN_HEAP for a frozen object: a literal or a type, which holds no other and is on no
 * heap that is collected. */
static enum heap heap_of(struct writer *writer, uintptr_t object)
{
    const struct clr_heap_range *ranges = writer->ranges->items;
    while (writer->range_index + 1 < writer->ranges->count &&
           ranges[writer->range_index + 1].start <= object)
        writer->range_index++;
    const struct clr_heap_range *range = &ranges[writer->range_index];
    bool is_inside = object >= range->start && object - range->start < range->reserved;
    return is_inside && range->heap < HEAP_COUNT ? (enum heap)range->heap : FROZEN_HEAP;
}

static bool is_static_slot(struct writer *writer, const clr_id *slot)
{
    const struct static_slots *slots = &writer->slots;
    while (writer->slot_index < slots->count &&
           (uintptr_t)slots->addresses[writer->slot_index] < (uintptr_t)slot)
        writer->slot_index++;
    return writer->slot_index < slots->count && slots->addresses[writer->slot_index] == slot;
}

/* An object of a collectible class keeps that class's loader alive. The runtime reports this as a
 * reference whose slot is a variable of its own, outside the object. */
static clr_bool write_reference(clr_id object, const clr_id *slot, void *data)
{
    struct writer *writer = data;
    uintptr_t offset = (uintptr_t)slot - (uintptr_t)object;
    if (!*slot)
        return true;
    if (offset >= writer->object_size)
        shot_loader_reference(*slot);
    else if (!is_static_slot(writer, slot))
        shot_references(1, slot, &offset);
    return true;
}

/* Each entry of a ConditionalWeakTable holds a dependent handle as a plain number, so every word of
 * the array is looked up among the handles. */
static void write_weak_table(const struct walk_notes *notes, const clr_id *words, size_t count)
{
    for (size_t i = 0; i < count && notes->dependent_count > 0; i++) {
        struct dependent *entry = bsearch(&words[i], notes->dependents, notes->dependent_count,
                                          sizeof *entry, clr_compare_ids);
        if (entry && !entry->is_written) {
            shot_dependent(entry->key, entry->value);
            entry->is_written = true;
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
    if (heap == FROZEN_HEAP)
        return size;
    shot_object(object, &layout->class, size, heap);
    writer->object_size = size;
    (void)CLR(EnumerateObjectReferences, object, write_reference, writer);
    if (layout->is_weak_table) /* its size counts the header before it */
        write_weak_table(writer->notes, object, size / sizeof(clr_id) - 1);
    return size;
}

static bool write_run(struct writer *writer, struct object_run run)
{
    while (run.start < run.end) {
        uint64_t size = write_object(writer, run.start);
        if (size == 0)
            return false;
        run.start += size;
    }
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
        if (!notes->dependents[i].is_written)
            shot_dependent_without_table(notes->dependents[i].key, notes->dependents[i].value);
    layouts_free(&writer.layouts);
    free(writer.slots.addresses);
    return whole;
}
