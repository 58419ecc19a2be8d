#include "profiler/code_map.h"

#include "profiler/epoch.h"
#include "profiler/named.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static struct {
    pthread_mutex_t lock;
    void *code; /* tsearch() trees of entries that do not overlap */
    void *arenas;
} map = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool lock(void)
{
    return epochs_running() && pthread_mutex_lock(&map.lock) == 0;
}

void code_map_unlock(void)
{
    pthread_mutex_unlock(&map.lock);
}

/* An empty range, or one that wraps around, would not compare equal to itself. */
static bool is_range(const uint8_t *start, size_t size)
{
    return (uintptr_t)start + size > (uintptr_t)start;
}

/* Ranges that overlap are equal. */
static int compare(const void *a, const void *b)
{
    const struct code_entry *first = a;
    const struct code_entry *second = b;
    if ((uintptr_t)first->start + first->size <= (uintptr_t)second->start)
        return -1;
    return (uintptr_t)second->start + second->size <= (uintptr_t)first->start;
}

static struct code_entry *find(void *const *tree, const uint8_t *start, size_t size)
{
    struct code_entry **node = tfind(&(struct code_entry){start, size, NULL}, tree, compare);
    return node ? *node : NULL;
}

static void remove_range(void **tree, const uint8_t *start, size_t size)
{
    for (struct code_entry *entry; (entry = find(tree, start, size));) {
        tdelete(entry, tree, compare);
        epoch_forget(TABLE_METHODS, entry->method);
        free(entry->method);
        free(entry);
    }
}

static bool add(void **tree, struct code_entry entry)
{
    if (!is_range(entry.start, entry.size) || !lock())
        return false;
    remove_range(tree, entry.start, entry.size);
    struct code_entry *copy = malloc(sizeof *copy);
    if (copy)
        *copy = entry;
    bool added = copy && tsearch(copy, tree, compare);
    if (!added)
        free(copy);
    code_map_unlock();
    return added;
}

const struct method_info *code_map_add(const uint8_t *start, size_t size,
                                       const struct method_info *method)
{
    struct method_info *named = named_method_new(method);
    if (named && add(&map.code, (struct code_entry){start, size, named}))
        return named;
    free(named);
    return NULL;
}

void code_map_remove(const uint8_t *start, size_t size)
{
    if (!is_range(start, size) || !lock())
        return;
    remove_range(&map.code, start, size);
    code_map_unlock();
}

void code_map_add_arena(const uint8_t *start, size_t size)
{
    add(&map.arenas, (struct code_entry){start, size, NULL});
}

void code_map_remove_arena(const uint8_t *start)
{
    if (!lock())
        return;
    const struct code_entry *arena = find(&map.arenas, start, 1);
    if (arena) {
        remove_range(&map.code, arena->start, arena->size);
        remove_range(&map.arenas, start, 1);
    }
    code_map_unlock();
}

const struct code_entry *code_map_lock_entry(uintptr_t pc)
{
    if (!is_range((const uint8_t *)pc, 1) || !lock())
        return NULL;
    const struct code_entry *entry = find(&map.code, (const uint8_t *)pc, 1);
    if (!entry)
        entry = find(&map.arenas, (const uint8_t *)pc, 1);
    if (!entry)
        code_map_unlock();
    return entry;
}
