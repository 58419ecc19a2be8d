#include "profiler/unwind/site_cache.h"

#include "profiler/unwind/rules.h"

enum {
    RANDOM_MULTIPLIER = 1664525, /* of a linear congruential generator */
    RANDOM_INCREMENT = 1013904223,
    WORD_LIMIT = 48,   /* checking a deeper stack costs more than walking it */
    LEARNING_BITS = 4, /* one miss in 16 is learned, so that rare sites seldom take up room */
};

static void fill(struct cached_site *entry, const struct stack_cache *cache,
                 const struct epoch *epoch)
{
    const struct cached_frame *innermost = &cache->frames[cache->count - 1];
    entry->start = (struct arch_frame){innermost->pc, innermost->sp, innermost->fp};
    entry->stack_high = cache->high;
    entry->word_count = cache->count - 1; /* the outermost frame has read nothing */
    for (uint32_t i = 0; i < entry->word_count; i++) {
        const struct cached_frame *frame = innermost - i;
        union extent extent =
            frame->pc ? extent_of_rule(epoch, frame->value) : (union extent){.count = 1};
        entry->words[i] = (struct checked_word){(uint32_t)((uintptr_t)frame->slot - innermost->sp),
                                                extent.count, frame->value - extent.below};
    }
}

static void add_entry(struct thread *thread, uint64_t key, const void *class_key,
                      struct site_ref site)
{
    struct epoch *epoch = thread->epoch;
    struct id_map *table = &epoch->tables[TABLE_SITE_CACHE];
    if (epoch_arena_is_full(epoch) || !epoch_lock_own(epoch))
        return;
    size_t size = sizeof(struct cached_site) + thread->stack.count * sizeof(struct checked_word);
    struct cached_site *entry =
        !id_map_get(table, key) && id_map_reserve(table) ? epoch_allocate(epoch, size) : NULL;
    if (entry) {
        entry->class_key = class_key;
        entry->site = site;
        fill(entry, &thread->stack, epoch);
        id_map_add(table, key, (uintptr_t)entry);
    }
    epoch_unlock();
}

/* The thread's cached frames may be of an earlier stack, if the runtime's walker had to step in for
 * this one. */
static bool last_walk_found(const struct stack_cache *cache, const struct arch_frame *start,
                            uint32_t stack)
{
    if (cache->count == 0 || cache->count > WORD_LIMIT || stack == STACK_ROOT)
        return false;
    const struct cached_frame *innermost = &cache->frames[cache->count - 1];
    return cache->high - start->sp <= UINT32_MAX && innermost->sp == start->sp &&
           innermost->stack == stack;
}

static void add_unless_cached(struct thread *thread, const void *class_key,
                              const struct arch_frame *start, struct site_ref site)
{
    for (unsigned way = 0; way < SITE_CACHE_WAYS; way++) {
        uint64_t key = site_cache_key(thread, class_key, start->sp, way);
        const struct cached_site *entry = (const struct cached_site *)(uintptr_t)id_map_get(
            &thread->epoch->tables[TABLE_SITE_CACHE], key);
        if (!entry)
            add_entry(thread, key, class_key, site);
        if (!entry || confirm_cached_site(entry, thread, class_key, start).id)
            return;
    }
}

void site_cache_learn(struct thread *thread, const void *class_key, const struct arch_frame *start,
                      uint32_t stack, struct site_ref site)
{
    struct site_history *state = &thread->site_history;
    if (state->misses < SITE_CACHE_MISS_LIMIT)
        state->misses++;
    state->random = state->random * RANDOM_MULTIPLIER + RANDOM_INCREMENT;
    if (state->random >> (32 - LEARNING_BITS) == 0) {
        state->misses--; /* so that a thread that has given up on the cache tries it again */
        if (last_walk_found(&thread->stack, start, stack))
            add_unless_cached(thread, class_key, start, site);
    }
    state->previous_site = site.id;
}
