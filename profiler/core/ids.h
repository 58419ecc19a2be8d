/* Small ids for methods, classes, stacks and sites, defined in the log on first use.
 *
 * Each function returns 0 if the id cannot be had in the thread's epoch; see thread_retry(). */
#ifndef PROFILER_CORE_IDS_H
#define PROFILER_CORE_IDS_H

#include "profiler/core/thread.h"
#include "profiler/runtime/runtime.h"

/* An id, with what the event path needs to know about the thing. */
struct known {
    uint32_t id;
    uint32_t detail; /* a method's `hidden`, a class's `size` */
};

static inline struct known known_unpack(uint64_t value)
{
    return (struct known){(uint32_t)value, (uint32_t)(value >> 32)};
}

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

uint64_t define_method(struct thread *thread, const struct runtime *runtime, const void *key);
uint64_t define_class(struct thread *thread, const struct runtime *runtime, const void *key);
uint64_t define_stack(struct thread *thread, uint32_t parent, uint32_t frame);
uint64_t define_site(struct thread *thread, struct known class, uint32_t stack);

/* Frames for an instruction at PC, which share the methods' ids. LINE or IL may be null. */
uint32_t define_line_frame(struct thread *thread, uintptr_t pc, uint32_t method,
                           const struct code_line *line, const struct code_il_offset *il);
uint32_t define_native_frame(struct thread *thread, uintptr_t pc, const struct image_info *library,
                             uintptr_t bias, uintptr_t function, const char *name);

/* Returns whether PC is in a mapped image, whose PerfMap can then name the frame. */
bool define_image_frame(struct thread *thread, uintptr_t pc, uint32_t *frame);

/* These need the epoch lock. */
uint32_t image_id(struct epoch *epoch, const struct image_info *image); /* also 0 for no image */
uint64_t define_described_method(struct epoch *epoch, uint64_t key, const struct method_info *info);
uint64_t define_described_class(struct epoch *epoch, uint64_t key, const struct class_info *info);
uint64_t define_stack_in(struct epoch *epoch, uint32_t parent, uint32_t frame);

static ALWAYS_INLINE struct known method_id(struct thread *thread, const struct runtime *runtime,
                                            const void *key)
{
    uint64_t value = id_map_get(&thread->epoch->tables[TABLE_METHODS], (uintptr_t)key);
    return known_unpack(LIKELY(value) ? value : define_method(thread, runtime, key));
}

static ALWAYS_INLINE struct known class_id(struct thread *thread, const struct runtime *runtime,
                                           const void *key)
{
    uint64_t value = id_map_get(&thread->epoch->tables[TABLE_CLASSES], (uintptr_t)key);
    return known_unpack(LIKELY(value) ? value : define_class(thread, runtime, key));
}

/* Most stacks only ever get one callee. Those of a path were defined together, and so are found in
 * neighbouring words, where the table would miss the cache for each. */
static ALWAYS_INLINE uint32_t stack_id(struct thread *thread, uint32_t parent, uint32_t frame)
{
    uint64_t first =
        atomic_load_explicit(&thread->epoch->first_callees[parent], memory_order_acquire);
    if (first >> 32 == frame)
        return (uint32_t)first;
    uint64_t value = id_map_get(&thread->epoch->tables[TABLE_STACKS], id_pair(parent, frame));
    return (uint32_t)(LIKELY(value) ? value : define_stack(thread, parent, frame));
}

static ALWAYS_INLINE uint32_t site_id(struct thread *thread, struct known class, uint32_t stack)
{
    uint64_t value = id_map_get(&thread->epoch->tables[TABLE_SITES], id_pair(class.id, stack));
    return (uint32_t)(LIKELY(value) ? value : define_site(thread, class, stack));
}

#endif
