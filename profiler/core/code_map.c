#include "profiler/core/code_map.h"

#include "profiler/core/epoch.h"
#include "profiler/core/inlining.h"
#include "profiler/runtime/metadata_copy.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static struct {
    pthread_mutex_t lock;
    void *code; /* tsearch() trees of entries that do not overlap */
    void *arenas;
} map = {.lock = PTHREAD_MUTEX_INITIALIZER};

void code_map_unlock(void)
{
    pthread_mutex_unlock(&map.lock);
}

/* Empty and wrapping ranges would break the tree's comparison. */
bool code_map_is_range(const uint8_t *start, size_t size)
{
    return (uintptr_t)start + size > (uintptr_t)start;
}

/* Ranges that overlap are equal. */
static int compare(const void *a, const void *b)
{
    const struct code_info *first = a;
    const struct code_info *second = b;
    if ((uintptr_t)first->start + first->size <= (uintptr_t)second->start)
        return -1;
    return (uintptr_t)second->start + second->size <= (uintptr_t)first->start;
}

static struct code_entry *find(void *const *tree, const uint8_t *start, size_t size)
{
    struct code_entry **node =
        tfind(&(struct code_info){.start = start, .size = size}, tree, compare);
    return node ? *node : NULL;
}

static void free_entry(struct code_entry *entry)
{
    epoch_forget(TABLE_METHODS, entry->code.method);
    free((void *)entry->code.method);
    free((void *)entry->code.lines);
    inlining_release(entry->code.inlining);
    free(entry);
}

static void remove_range(void **tree, const uint8_t *start, size_t size)
{
    for (struct code_entry *entry; (entry = find(tree, start, size));) {
        tdelete(entry, tree, compare);
        free_entry(entry);
    }
}

/* Takes over ENTRY, even on failure. */
static bool insert(void **tree, struct code_entry *entry)
{
    bool valid = code_map_is_range(entry->code.start, entry->code.size);
    if (valid)
        remove_range(tree, entry->code.start, entry->code.size);
    if (valid && tsearch(entry, tree, compare))
        return true;
    free_entry(entry);
    return false;
}

/* Returns the map's own copy of METHOD; null on failure, or if METHOD is. */
static const struct method_info *add(void **tree, struct code_entry entry,
                                     const struct method_info *method)
{
    size_t il_size = entry.code.il_offset_count * sizeof *entry.code.il_offsets;
    struct code_entry *copy = malloc(sizeof *copy + il_size);
    if (!copy || !lock_if_tracking(&map.lock)) {
        free(copy);
        return NULL;
    }
    *copy = entry;
    copy->code.il_offsets = il_size ? memcpy(copy + 1, entry.code.il_offsets, il_size) : NULL;
    const struct method_info *key = method ? method_info_copy(method) : NULL;
    copy->code.method = key;
    copy->code.lines = code_lines_copy(entry.code.lines, entry.code.line_count);
    if (!copy->code.lines)
        copy->code.line_count = 0;
    inlining_retain(copy->code.inlining);
    bool added = insert(tree, copy);
    code_map_unlock();
    return added ? key : NULL;
}

const struct method_info *code_map_add(struct code_entry entry, const struct method_info *method)
{
    return add(&map.code, entry, method);
}

const struct code_entry *code_map_move(const uint8_t *from, const uint8_t *to)
{
    if (!code_map_is_range(from, 1) || !lock_if_tracking(&map.lock))
        return NULL;
    struct code_entry *entry = find(&map.code, from, 1);
    if (entry && entry->code.start == from) {
        tdelete(entry, &map.code, compare);
        epoch_forget(TABLE_METHODS, entry->code.method);
        entry->code.start = to;
        entry->since_ticks = clock_ticks();
        if (insert(&map.code, entry))
            return entry;
    }
    code_map_unlock();
    return NULL;
}

void code_map_remove(const uint8_t *start, size_t size)
{
    if (!code_map_is_range(start, size) || !lock_if_tracking(&map.lock))
        return;
    remove_range(&map.code, start, size);
    code_map_unlock();
}

void code_map_add_arena(const uint8_t *start, size_t size)
{
    add(&map.arenas, (struct code_entry){.code = {.start = start, .size = size}}, NULL);
}

void code_map_remove_arena(const uint8_t *start)
{
    if (!lock_if_tracking(&map.lock))
        return;
    const struct code_entry *arena = find(&map.arenas, start, 1);
    if (arena) {
        remove_range(&map.code, arena->code.start, arena->code.size);
        remove_range(&map.arenas, start, 1);
    }
    code_map_unlock();
}

const struct code_entry *code_map_lock_entry(uintptr_t pc)
{
    if (!code_map_is_range((const uint8_t *)pc, 1) || !lock_if_tracking(&map.lock))
        return NULL;
    const struct code_entry *entry = find(&map.code, (const uint8_t *)pc, 1);
    if (!entry)
        entry = find(&map.arenas, (const uint8_t *)pc, 1);
    if (!entry)
        code_map_unlock();
    return entry;
}
