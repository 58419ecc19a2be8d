/* What an adapter reports, apart from calls and allocations. All of it is for ordinary callbacks:
 * not in a signal handler, nor with the world stopped. Durations are in clock_ticks(). */
#ifndef PROFILER_EVENTS_EVENTS_H
#define PROFILER_EVENTS_EVENTS_H

#include "arch/arch.h"
#include "format/pe/identity.h"
#include "format/rows.h"
#include "profiler/base/utf16.h"
#include "profiler/core/thread.h"
#include "profiler/events/compile_timer.h"
#include "profiler/runtime/runtime.h"

/* Events of the calling thread. They may ask the runtime for names and stacks.
 * CALLER is where the stack walk starts; for a throw, null leaves it to the runtime. */

void record_thread_start(void);
void record_throw(const struct runtime *runtime, const void *class_key, const void *object,
                  const struct arch_frame *caller);

/* The start of MESSAGE is copied before the runtime is called. */
void record_throw_with_message(const struct runtime *runtime, const void *class_key,
                               struct utf16_text message, const struct arch_frame *caller);
void record_rethrow(const struct runtime *runtime, const void *class_key,
                    const struct arch_frame *caller);
void record_clause(const struct runtime *runtime, const void *method, struct clause_row clause);
void record_handle_new(const struct runtime *runtime, uint64_t handle, enum handle_type type,
                       const void *class_key /* may be null */, const void *object,
                       const struct arch_frame *caller);
void record_handle_free(uint64_t handle, enum handle_type type);
void record_finalizer_begin(const struct runtime *runtime, const void *class_key,
                            const void *object);
void record_finalizer_end(void);
void record_span_begin(const char *name);
void record_span_end(void);

/* For the field `object` of an event. Only some kinds of log have addresses. */
uint64_t address_if_wanted(const void *object);

/* Returns the calling thread with the ids set, or null. CLASS_KEY may be null. */
struct thread *find_class_and_stack(const struct runtime *runtime, const void *class_key,
                                    const struct arch_frame *caller, uint32_t *class,
                                    uint32_t *stack);

/* Records any event that has the fields `class` and `stack`. Its other fields follow its NAME:
 *
 *     RECORD_WITH_STACK(&mono_runtime, object->vtable, &caller, my_event, .size = size); */
#define RECORD_WITH_STACK(runtime, class_key, caller, name, ...)                          \
    do {                                                                                  \
        uint32_t class_found;                                                             \
        uint32_t stack_found;                                                             \
        struct thread *reporter =                                                         \
            find_class_and_stack(runtime, class_key, caller, &class_found, &stack_found); \
        if (reporter)                                                                     \
            THREAD_WRITE(reporter, clock_ticks(), name, .class = class_found,             \
                         .stack = stack_found, __VA_ARGS__);                              \
    } while (0)

/* Generated code goes into the code map and perf's files. Only a compilation goes into the log. */
void record_compilation(const struct runtime *runtime, const struct code_info *code,
                        struct compile_time time);
void record_trampoline(const uint8_t *start, size_t size, const char *name);
void record_code_move(const uint8_t *from, const uint8_t *to);
void record_code_unload(const uint8_t *start, size_t size);
void record_arena_unload(const uint8_t *start);

/* Events of the process. They never call the runtime, so it may hold any of its own locks. */

/* A limit that the report is to state. A lasting one holds for the rest of the process, and so is
 * stated in every later log too. */
void record_notice(const char *text);
void record_lasting_notice(const char *text);

/* The logs that have any of the features WITH, and none of those WITHOUT. */
struct notice_scope {
    unsigned with;
    unsigned without;
};

/* A lasting notice that is stated only in the logs that it concerns. A repeated one is ignored. */
void record_limit(struct notice_scope scope, const char *text);

void record_domain_load(uint32_t domain);
void record_domain_name(uint32_t domain, const char *name);
void record_domain_unload(uint32_t domain);
void record_collection(uint64_t end_ticks, struct gc_row collection);
void record_counter(const char *section, const char *name, enum counter_unit unit, double value);
void record_segment(struct segment_row segment);
void record_pause(uint64_t end_ticks, uint64_t duration, uint64_t trigger /* may be 0 */);

/* A pause that belongs to no collection, such as one in which the runtime unloads code. */
void record_upkeep_pause(uint64_t end_ticks, uint64_t duration);

/* Events of images, which never call the runtime either. A method or class belongs to an image, and
 * so finds its symbols, if its image_info has the same three texts. */

/* Reads the identity from MEMORY, and from it also the MVID if IMAGE has none. */
void record_image_load(const struct image_info *image, struct image_memory memory);
void record_assembly_load(const struct image_info *image, const char *name);

/* A null ADDRESS stands for the latest load. If the image has code, sampler_catch_up() first. */
void record_image_unload(const struct image_info *image, const void *address);

/* Also completes MEMORY's size. What is no PE image has an empty identity. */
struct image_identity read_image_identity(struct image_memory *memory);

/* Like record_image_load(), for an image whose identity has been read. */
void record_identified_image_load(const struct image_info *image, struct image_memory memory,
                                  const struct image_identity *identity);

/* These tell a new log what was reported before it began. They need the epoch lock. */
void restate_lasting_notices(void);
void restate_images(void);
void restate_domains(void);

#endif
