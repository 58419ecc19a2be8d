#include "profiler/events/events.h"

#include "profiler/core/operation_mark.h"
#include "profiler/options/settings.h"
#include "profiler/unwind/unwind.h"

#include <string.h>

enum {
    MESSAGE_LIMIT = 300 /* bytes */
};

void record_thread_start(void)
{
    thread_ready();
}

uint64_t address_if_wanted(const void *object)
{
    return settings.features & FEATURE_OBJECT_ADDRESSES ? (uintptr_t)object : 0;
}

struct thread *find_class_and_stack(const struct runtime *runtime, const void *class_key,
                                    const struct arch_frame *caller, uint32_t *class,
                                    uint32_t *stack)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        *class = class_key ? class_id(thread, runtime, class_key).id : 0;
        *stack = *class || !class_key ? unwind_stack(thread, runtime, caller, STACK_OF_LINES) : 0;
        if (*stack) {
            state_operation(thread);
            return thread;
        }
    }
    return NULL;
}

void record_throw(const struct runtime *runtime, const void *class_key, const void *object,
                  const struct arch_frame *caller)
{
    if (is_recording(FEATURE_EXCEPTION))
        RECORD_WITH_STACK(runtime, class_key, caller, throw, .object = address_if_wanted(object));
}

/* Its frame is large, and other throws may be short of stack. */
NEVER_INLINE void record_throw_with_message(const struct runtime *runtime, const void *class_key,
                                            struct utf16_text message,
                                            const struct arch_frame *caller)
{
    static const char cut_mark[] = "...";
    char text[MESSAGE_LIMIT + UTF8_CHARACTER_LIMIT + sizeof cut_mark];
    size_t used = 0;
    size_t length;
    while ((length = utf16_take_character(&message, text + used)) > 0 &&
           used + length <= MESSAGE_LIMIT)
        used += length;
    text[used] = '\0';
    if (length > 0 || message.count > 0)
        memcpy(text + used, cut_mark, sizeof cut_mark);
    if (is_recording(FEATURE_EXCEPTION))
        RECORD_WITH_STACK(runtime, class_key, caller, throw, .message = text);
}

void record_rethrow(const struct runtime *runtime, const void *class_key,
                    const struct arch_frame *caller)
{
    if (is_recording(FEATURE_EXCEPTION))
        RECORD_WITH_STACK(runtime, class_key, caller, rethrow, );
}

void record_clause(const struct runtime *runtime, const void *method, struct clause_row clause)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        uint32_t id = method_id(thread, runtime, method).id;
        if (id) {
            THREAD_WRITE(thread, clock_ticks(), clause, .type = clause.type, .index = clause.index,
                         .method = id, .object = clause.object);
            return;
        }
    }
}

void record_handle_new(const struct runtime *runtime, uint64_t handle, enum handle_type type,
                       const void *class_key, const void *object, const struct arch_frame *caller)
{
    RECORD_WITH_STACK(runtime, class_key, caller, handle_new, .handle = handle, .type = type,
                      .object = address_if_wanted(object));
}

void record_handle_free(uint64_t handle, enum handle_type type)
{
    struct thread *thread = thread_ready();
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), handle_free, .handle = handle, .type = type);
}

void record_finalizer_begin(const struct runtime *runtime, const void *class_key,
                            const void *object)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        uint32_t class = class_id(thread, runtime, class_key).id;
        if (class) {
            THREAD_WRITE(thread, clock_ticks(), finalizer_begin, .class = class,
                         .object = address_if_wanted(object));
            return;
        }
    }
}

void record_finalizer_end(void)
{
    struct thread *thread = thread_ready();
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), finalizer_end, );
}

void record_span_begin(const char *name)
{
    struct thread *thread = thread_ready();
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), span_begin, .name = name);
}

void record_span_end(void)
{
    struct thread *thread = thread_ready();
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), span_end, );
}
