/* Guesses an allocation's site from its class, its stack pointer and the thread's previous site.
 *
 * A guess lists every word of the stack that a whole walk once read. If each still holds the same
 * value, or a return address into the same method, a walk would end at the same site; so a
 * confirmed guess is exact. Checking takes a few instructions a frame and no table look-up, where
 * walking takes over a hundred. */
#ifndef PROFILER_UNWIND_SITE_CACHE_H
#define PROFILER_UNWIND_SITE_CACHE_H

#include "profiler/core/ids.h"
#include "profiler/core/stack_cache.h"

struct guess {
    const void *class_key;
    struct arch_frame start; /* fp is 0 if it does not matter */
    uintptr_t stack_high;
    struct known site; /* the detail is the class's size */
    uint32_t word_count;
    struct guess_word {
        uint32_t offset; /* from start.sp */
        uint32_t count;  /* of the values that it may have */
        uintptr_t first;
    } words[]; /* innermost first */
};

enum {
    GUESS_WAYS = 2,         /* guesses for one class, stack pointer and previous site */
    GUESS_DOUBT_LIMIT = 32, /* misses less hits, at which a thread guesses only now and then */
};

static ALWAYS_INLINE uint64_t guess_key(const struct thread *thread, const void *class_key,
                                        uintptr_t sp, unsigned way)
{
    uint64_t key = id_map_hash((uintptr_t)class_key ^ id_pair(thread->guessing.previous_site, 0));
    return (key + sp) << 2 | (way + 1);
}

/* A retired guess reads as zeros, which are harmless offsets; the last test then rejects it. */
static ALWAYS_INLINE struct known confirm_guess(const struct guess *guess,
                                                const struct thread *thread, const void *class_key,
                                                const struct arch_frame *start)
{
    struct known none = {0};
    if (guess->class_key != class_key || guess->start.sp != start->sp ||
        guess->start.pc != start->pc || guess->stack_high != thread->stack.high ||
        (guess->start.fp && guess->start.fp != start->fp))
        return none;
    const struct guess_word *end = guess->words + guess->word_count;
    for (const struct guess_word *word = guess->words; word < end; word++)
        if (read_stack_word((const uintptr_t *)(start->sp + word->offset)) - word->first >=
            word->count)
            return none;
    struct known site = guess->site;
    LOAD_FENCE();
    return epoch_is_current(thread->epoch) ? site : none;
}

/* Returns the site, or an id of 0. */
static ALWAYS_INLINE struct known guess_site(struct thread *thread, const void *class_key,
                                             const struct arch_frame *start)
{
    struct guessing *state = &thread->guessing;
    for (unsigned way = 0; way < GUESS_WAYS && state->doubt < GUESS_DOUBT_LIMIT; way++) {
        const struct guess *guess = (const struct guess *)(uintptr_t)id_map_get(
            &thread->epoch->tables[TABLE_GUESSES], guess_key(thread, class_key, start->sp, way));
        if (!guess)
            break;
        struct known site = confirm_guess(guess, thread, class_key, start);
        if (LIKELY(site.id)) {
            state->doubt -= state->doubt > 0;
            state->previous_site = site.id;
            return site;
        }
    }
    return (struct known){0};
}

/* For a SITE that was not guessed, right after unwind_stack() has returned STACK for it. */
void guess_learn(struct thread *thread, const void *class_key, const struct arch_frame *start,
                 uint32_t stack, struct known site);

#endif
