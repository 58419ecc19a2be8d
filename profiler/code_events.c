#include "profiler/events.h"

#include "profiler/code_map.h"
#include "profiler/ids.h"
#include "profiler/named.h"
#include "profiler/settings.h"

static void write_compilation(const struct method_info *key, const struct code_info *code,
                              uint64_t ticks, uint64_t duration)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        uint32_t method = key ? method_id(thread, &named_runtime, key).id : 0;
        if (method) {
            THREAD_WRITE(thread, ticks, jit, .method = method, .duration = duration,
                         .address = (uintptr_t)code->start, .size = code->size);
            return;
        }
    }
}

void record_compilation(const struct runtime *runtime, const struct code_info *code,
                        uint64_t duration)
{
    uint64_t ticks = clock_ticks();
    struct thread *thread = thread_self();
    if (!thread)
        return;
    struct method_info info = {0};
    struct runtime_call call = thread_enter_runtime(thread);
    runtime->describe_method(code->method, &info);
    const struct method_info *key = code_map_add(code->start, code->size, &info);
    runtime->release_name(info.name);
    thread_leave_runtime(thread, call);

    if (settings.features & FEATURE_JIT)
        write_compilation(key, code, ticks, duration);
}

void record_trampoline(const uint8_t *start, size_t size, const char *name)
{
    code_map_add(start, size, &(struct method_info){.name = (char *)name, .hidden = true});
}
