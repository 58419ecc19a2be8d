/* A thread's previous stack, as unwind.c leaves it. */
#ifndef PROFILER_CORE_STACK_CACHE_H
#define PROFILER_CORE_STACK_CACHE_H

#include <stdint.h>

enum stack_detail {
    STACK_OF_METHODS,
    STACK_OF_LINES, /* calls from different places in a method make different stacks */
};

/* SLOT is a word that the step out of this frame read. Further words that matter, a saved frame
 * pointer or a back chain, have extra entries before the frame's, with a pc of 0. */
struct cached_frame {
    const uintptr_t *slot;
    uintptr_t value;
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp; /* 0 if no step from here outwards uses it */
    uint32_t stack;
    uint32_t depth; /* frames in that stack */
};

struct stack_cache {
    struct cached_frame *frames; /* outermost first */
    uint32_t count;
    uint32_t capacity;
    struct walked_frame *walked; /* scratch */
    uint32_t walked_capacity;
    enum stack_detail detail;    /* of the stacks in `frames` */
    const void *allocated_class; /* the key, while the walk is for an allocation; else null */
    uintptr_t low;               /* the stack's bounds, both 0 until needed */
    uintptr_t high;
};

/* The word may by now belong to another frame, or to none; sanitizers would object. */
static inline __attribute__((no_sanitize("address", "thread"))) uintptr_t
read_stack_word(const uintptr_t *slot)
{
    return *(const volatile uintptr_t *)slot;
}

#endif
