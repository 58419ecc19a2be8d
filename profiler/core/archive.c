#include "profiler/core/archive.h"

#include "profiler/base/array.h"
#include "profiler/log/pieces.h"
#include "profiler/runtime/metadata_copy.h"

static struct archive current;

/* Ids rise, but other kinds of frame have some of them. Returns null if nothing is kept. */
static uint64_t *place_for(enum archive_shelf which, uint32_t id)
{
    struct shelf *shelf = &current.shelves[which];
    uint64_t *entries = pieces_rotate() ? array_reserve(shelf->entries, &shelf->capacity,
                                                        (size_t)id + 1, sizeof *entries)
                                        : NULL;
    if (!entries)
        return NULL;
    shelf->entries = entries;
    while (shelf->count <= id)
        entries[shelf->count++] = 0;
    return &entries[id];
}

void archive_method(uint32_t id, const struct method_info *info)
{
    uint64_t *place = place_for(SHELF_METHODS, id);
    if (place)
        *place = (uintptr_t)named_method_new(info);
}

void archive_class(uint32_t id, const struct class_info *info)
{
    uint64_t *place = place_for(SHELF_CLASSES, id);
    if (place)
        *place = (uintptr_t)named_class_new(info);
}

void archive_stack(uint32_t id, uint64_t parent_and_frame)
{
    uint64_t *place = place_for(SHELF_STACKS, id);
    if (place)
        *place = parent_and_frame;
}

struct archive archive_take(void)
{
    struct archive taken = current;
    current = (struct archive){0};
    return taken;
}

uint64_t archive_find(const struct archive *archive, enum archive_shelf shelf, uint32_t id)
{
    return id < archive->shelves[shelf].count ? archive->shelves[shelf].entries[id] : 0;
}

void archive_free(struct archive *archive)
{
    for (int which = 0; which < SHELF_COUNT; which++) {
        const struct shelf *shelf = &archive->shelves[which];
        for (uint32_t id = 0; which != SHELF_STACKS && id < shelf->count; id++)
            free((void *)(uintptr_t)shelf->entries[id]);
        free(shelf->entries);
    }
}
