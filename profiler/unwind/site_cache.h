/* A cache of allocation sites, by class, stack pointer and the thread's previous site.
 *
 * An entry lists every word of the stack that a whole walk once read. If each still holds the same
 * value, or a return address into the same method, a walk would end at the same site; so a hit is
 * exact. Checking takes a few instructions a frame and no table look-up, where walking takes over a
 * hundred. */
#ifndef PROFILER_UNWIND_SITE_CACHE_H
#define PROFILER_UNWIND_SITE_CACHE_H

#include "profiler/core/ids.h"
#include "profiler/core/stack_cache.h"

struct cached_site {
    const void *class_key;
    struct arch_frame start; /* fp is 0 if it does not matter */
    uintptr_t stack_high;
    struct site_ref site;
    uint32_t word_count;
    struct checked_word {
        uint32_t offset; /* from start.sp */
        uint32_t count;  /* the word may have this many values, from `first` on */
        uintptr_t first;
    } words[]; /* innermost first */
};

enum {
    SITE_CACHE_WAYS = 2,        /* entries for one class, stack pointer and previous site */
    SITE_CACHE_MISS_LIMIT = 32, /* misses less hits, at which a thread seldom tries the cache */
};

static ALWAYS_INLINE uint64_t site_cache_key(const struct thread *thread, const void *class_key,
                                             uintptr_t sp, unsigned way)
{
    uint64_t key =
        id_map_hash((uintptr_t)class_key ^ id_pair(thread->site_history.previous_site, 0));
    return (key + sp) << 2 | (way + 1);
}

/* A retired entry reads as zeros, which are harmless offsets; the last test then rejects it. */
static ALWAYS_INLINE struct site_ref confirm_cached_site(const struct cached_site *entry,
                                                         const struct thread *thread,
                                                         const void *class_key,
                                                         const struct arch_frame *start)
{
    struct site_ref none = {0};
    if (entry->class_key != class_key || entry->start.sp != start->sp ||
        entry->start.pc != start->pc || entry->stack_high != thread->stack.high ||
        (entry->start.fp && entry->start.fp != start->fp))
        return none;
    const struct checked_word *end = entry->words + entry->word_count;
    for (const struct checked_word *word = entry->words; word < end; word++)
        if (read_stack_word((const uintptr_t *)(start->sp + word->offset)) - word->first >=
            word->count)
            return none;
    struct site_ref site = entry->site;
    LOAD_FENCE();
    return epoch_is_current(thread->epoch) ? site : none;
}

/* Returns the site, or an id of 0. */
static ALWAYS_INLINE struct site_ref site_cache_find(struct thread *thread, const void *class_key,
                                                     const struct arch_frame *start)
{
    struct site_history *state = &thread->site_history;
    for (unsigned way = 0; way < SITE_CACHE_WAYS && state->misses < SITE_CACHE_MISS_LIMIT; way++) {
        const struct cached_site *entry = (const struct cached_site *)(uintptr_t)id_map_get(
            &thread->epoch->tables[TABLE_SITE_CACHE],
            site_cache_key(thread, class_key, start->sp, way));
        if (!entry)
            break;
        struct site_ref site = confirm_cached_site(entry, thread, class_key, start);
        if (LIKELY(site.id)) {
            if (state->misses > 0)
                state->misses--;
            state->previous_site = site.id;
            return site;
        }
    }
    return (struct site_ref){0};
}

/* For a SITE that the cache did not have, right after unwind_stack() has returned STACK for it. */
void site_cache_learn(struct thread *thread, const void *class_key, const struct arch_frame *start,
                      uint32_t stack, struct site_ref site);

#endif
