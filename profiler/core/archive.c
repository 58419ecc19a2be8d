#include "profiler/core/archive.h"

#include "profiler/base/array.h"
#include "profiler/log/pieces.h"
#include "profiler/runtime/metadata_copy.h"

static struct archive current;

/* Returns null if nothing is archived. The ids of methods have gaps, where other frames took one.
 */
static uint64_t *place_for(enum archive_table which, uint32_t id)
{
    struct archived_ids *table = &current.tables[which];
    uint64_t *entries = pieces_rotate() ? array_reserve(table->entries, &table->capacity,
                                                        (size_t)id + 1, sizeof *entries)
                                        : NULL;
    if (!entries)
        return NULL;
    table->entries = entries;
    while (table->count <= id)
        entries[table->count++] = 0;
    return &entries[id];
}

void archive_method(uint32_t id, const struct method_info *info)
{
    uint64_t *place = place_for(ARCHIVED_METHODS, id);
    if (place)
        *place = (uintptr_t)method_info_copy(info);
}

void archive_class(uint32_t id, const struct class_info *info)
{
    uint64_t *place = place_for(ARCHIVED_CLASSES, id);
    if (place)
        *place = (uintptr_t)class_info_copy(info);
}

void archive_stack(uint32_t id, uint64_t parent_and_frame)
{
    uint64_t *place = place_for(ARCHIVED_STACKS, id);
    if (place)
        *place = parent_and_frame;
}

void archive_line_frame(uint32_t id, uint64_t method_and_il_offset)
{
    uint64_t *place = place_for(ARCHIVED_LINE_FRAMES, id);
    if (place)
        *place = method_and_il_offset;
}

struct archive archive_take(void)
{
    struct archive taken = current;
    current = (struct archive){0};
    return taken;
}

uint64_t archive_find(const struct archive *archive, enum archive_table table, uint32_t id)
{
    return id < archive->tables[table].count ? archive->tables[table].entries[id] : 0;
}

void archive_free(struct archive *archive)
{
    for (int which = 0; which < ARCHIVE_TABLE_COUNT; which++) {
        const struct archived_ids *table = &archive->tables[which];
        bool has_copies = which == ARCHIVED_METHODS || which == ARCHIVED_CLASSES;
        for (uint32_t id = 0; has_copies && id < table->count; id++)
            free((void *)(uintptr_t)table->entries[id]);
        free(table->entries);
    }
}
