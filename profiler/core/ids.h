/* Small ids for methods, classes, stacks and sites, defined in the log on first use.
 *
 * Each function returns 0 if the id cannot be had in the thread's epoch; see thread_retry(). */
#ifndef PROFILER_CORE_IDS_H
#define PROFILER_CORE_IDS_H

#include "profiler/core/thread.h"
#include "profiler/runtime/runtime.h"

/* Ids, with what the event path needs to know about each thing. A table keeps both in one word. */
struct method_ref {
    uint32_t id;
    bool is_hidden;
    uint32_t call_name;
};

struct class_ref {
    uint32_t id;
    uint32_t size; /* of every instance; 0 if that varies */
};

struct site_ref {
    uint32_t id;
    uint32_t size; /* that of its class */
};

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The slow paths of the functions at the end of this file. Each returns its table's word. */
uint64_t define_method(struct thread *thread, const struct runtime *runtime, const void *key);
uint64_t define_class(struct thread *thread, const struct runtime *runtime, const void *key);
uint64_t define_stack(struct thread *thread, uint32_t parent, uint32_t frame);
uint64_t define_site(struct thread *thread, struct class_ref class, uint32_t stack);

/* Frames for a place in a method and for a native instruction, which share the methods' ids. LINE
 * may be null. With neither it nor an IL offset, the frame is METHOD itself. */
uint32_t line_frame_id(struct thread *thread, uint32_t method, uint32_t il_offset,
                       const struct code_line *line);
uint32_t define_native_frame(struct thread *thread, uintptr_t pc, const struct image_info *library,
                             uintptr_t bias, uintptr_t function, const char *name);

/* Returns whether PC is in a mapped image, whose PerfMap can then name the frame. */
bool define_image_frame(struct thread *thread, uintptr_t pc, uint32_t *frame);

/* A chain stands for the frame OUTER followed by INNER, a frame or chain that is inlined into it.
 * It serves as a frame for stack_id(), so that a walk has one id for each frame of the machine. The
 * log only sees the stacks that it is made of. */
uint32_t chain_id(struct thread *thread, uint32_t outer, uint32_t inner);

/* These need the epoch lock. */
uint32_t image_id(struct epoch *epoch, const struct image_info *image); /* also 0 for no image */
uint64_t define_described_method(struct epoch *epoch, uint64_t key, const struct method_info *info);
uint64_t define_described_class(struct epoch *epoch, uint64_t key, const struct class_info *info);
uint32_t define_line_frame_in(struct epoch *epoch, uint32_t method, uint32_t il_offset,
                              const struct code_line *line);
uint64_t define_stack_in(struct epoch *epoch, uint32_t parent, uint32_t frame);

static ALWAYS_INLINE struct method_ref method_id(struct thread *thread,
                                                 const struct runtime *runtime, const void *key)
{
    uint64_t value = id_map_get(&thread->epoch->tables[TABLE_METHODS], (uintptr_t)key);
    if (UNLIKELY(!value))
        value = define_method(thread, runtime, key);
    return (struct method_ref){(uint32_t)value, value >> 32 & 1, (uint32_t)(value >> 33)};
}

static ALWAYS_INLINE struct class_ref class_id(struct thread *thread, const struct runtime *runtime,
                                               const void *key)
{
    uint64_t value = id_map_get(&thread->epoch->tables[TABLE_CLASSES], (uintptr_t)key);
    if (UNLIKELY(!value))
        value = define_class(thread, runtime, key);
    return (struct class_ref){(uint32_t)value, (uint32_t)(value >> 32)};
}

/* Most stacks only ever get one callee, which `first_callees` has. The stacks along a call path
 * were defined together, so their entries there are neighbours in memory. The hash table would miss
 * the CPU's cache for each of them. */
static ALWAYS_INLINE uint32_t stack_id(struct thread *thread, uint32_t parent, uint32_t frame)
{
    uint64_t first =
        atomic_load_explicit(&thread->epoch->first_callees[parent], memory_order_acquire);
    if (first >> 32 == frame)
        return (uint32_t)first;
    uint64_t value = id_map_get(&thread->epoch->tables[TABLE_STACKS], id_pair(parent, frame));
    return (uint32_t)(LIKELY(value) ? value : define_stack(thread, parent, frame));
}

static ALWAYS_INLINE uint32_t site_id(struct thread *thread, struct class_ref class, uint32_t stack)
{
    uint64_t value = id_map_get(&thread->epoch->tables[TABLE_SITES], id_pair(class.id, stack));
    return (uint32_t)(LIKELY(value) ? value : define_site(thread, class, stack));
}

#endif
