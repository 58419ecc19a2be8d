#include "profiler/unwind/site_cache.h"

#include "profiler/unwind/rules.h"

enum {
    WORD_LIMIT = 48,
    LEARNING_BITS = 4, /* one miss in 16 is learned, so that rare sites seldom take up room */
};

static void fill(struct guess *guess, const struct stack_cache *cache, const struct epoch *epoch)
{
    const struct cached_frame *innermost = &cache->frames[cache->count - 1];
    guess->start = (struct arch_frame){innermost->pc, innermost->sp, innermost->fp};
    guess->stack_high = cache->high;
    guess->word_count = cache->count - 1; /* the outermost frame has read nothing */
    for (uint32_t i = 0; i < guess->word_count; i++) {
        const struct cached_frame *frame = innermost - i;
        union extent extent =
            frame->pc ? extent_of_rule(epoch, frame->value) : (union extent){.count = 1};
        guess->words[i] = (struct guess_word){(uint32_t)((uintptr_t)frame->slot - innermost->sp),
                                              extent.count, frame->value - extent.below};
    }
}

static void add_guess(struct thread *thread, uint64_t key, const void *class_key, struct known site)
{
    struct epoch *epoch = thread->epoch;
    struct id_map *guesses = &epoch->tables[TABLE_GUESSES];
    if (epoch_arena_is_full(epoch) || !epoch_lock_own(epoch))
        return;
    size_t size = sizeof(struct guess) + thread->stack.count * sizeof(struct guess_word);
    struct guess *guess =
        !id_map_get(guesses, key) && id_map_reserve(guesses) ? epoch_allocate(epoch, size) : NULL;
    if (guess) {
        guess->class_key = class_key;
        guess->site = site;
        fill(guess, &thread->stack, epoch);
        id_map_add(guesses, key, (uintptr_t)guess);
    }
    epoch_unlock();
}

/* The cache may be of an earlier stack, if the runtime's walker had to step in for this one. */
static bool cache_proves(const struct stack_cache *cache, const struct arch_frame *start,
                         uint32_t stack)
{
    if (cache->count == 0 || cache->count > WORD_LIMIT || stack == STACK_ROOT)
        return false;
    const struct cached_frame *innermost = &cache->frames[cache->count - 1];
    return cache->high - start->sp <= UINT32_MAX && innermost->sp == start->sp &&
           innermost->stack == stack;
}

void guess_learn(struct thread *thread, const void *class_key, const struct arch_frame *start,
                 uint32_t stack, struct known site)
{
    struct guessing *state = &thread->guessing;
    state->doubt += state->doubt < GUESS_DOUBT_LIMIT;
    state->random = state->random * 1664525 + 1013904223;
    if (state->random >> (32 - LEARNING_BITS) == 0) {
        state->doubt--;
        for (unsigned way = 0; way < GUESS_WAYS && cache_proves(&thread->stack, start, stack);
             way++) {
            uint64_t key = guess_key(thread, class_key, start->sp, way);
            const struct guess *guess = (const struct guess *)(uintptr_t)id_map_get(
                &thread->epoch->tables[TABLE_GUESSES], key);
            if (!guess)
                add_guess(thread, key, class_key, site);
            if (!guess || confirm_guess(guess, thread, class_key, start).id)
                break;
        }
    }
    state->previous_site = site.id;
}
