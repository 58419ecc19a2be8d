#include "profiler/events/events.h"

#include "profiler/core/code_map.h"
#include "profiler/core/ids.h"
#include "profiler/options/settings.h"
#include "profiler/perf/perf_files.h"
#include "profiler/runtime/metadata_copy.h"
#include "profiler/sampling/sampler.h"

static const struct method_info *add_code(const struct code_info *code,
                                          const struct method_info *method, uint64_t since_ticks)
{
    if (!code_map_is_range(code->start, code->size))
        return NULL;
    uint64_t number = perf_files_load(method->name ? method->name : "", code);
    return code_map_add((struct code_entry){*code, since_ticks, number}, method);
}

static void write_compilation(const struct method_info *key, const struct code_info *code,
                              uint64_t ticks, struct compile_time time)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        uint32_t method = key ? method_id(thread, &metadata_copy_runtime, key).id : 0;
        if (method) {
            THREAD_WRITE(thread, ticks, jit, .method = method, .duration = time.ticks,
                         .address = (uintptr_t)code->start, .size = code->size, .tier = code->tier,
                         .cpu_ns = time.has_cpu_time ? time.cpu_ns + 1 : 0,
                         .nested = time.nested_ticks);
            return;
        }
    }
}

void record_compilation(const struct runtime *runtime, const struct code_info *code,
                        struct compile_time time)
{
    uint64_t ticks = clock_ticks();
    struct thread *thread = thread_self();
    if (!thread)
        return;
    struct method_info info = {0};
    struct runtime_call call = thread_enter_runtime(thread);
    runtime->describe_method(code->method, &info);
    if (code->line_count > 0) {
        info.file = code->lines[0].file;
        info.line = code->lines[0].line;
    }
    const struct method_info *key = add_code(code, &info, time.began_at);
    runtime->release_name(info.name);
    thread_leave_runtime(thread, call);

    if (is_recording(FEATURE_JIT) && code_map_is_range(code->start, code->size))
        write_compilation(key, code, ticks, time);
}

void record_trampoline(const uint8_t *start, size_t size, const char *name)
{
    add_code(&(struct code_info){.start = start, .size = size},
             &(struct method_info){.name = (char *)name, .hidden = true}, 0);
}

void record_code_move(const uint8_t *from, const uint8_t *to)
{
    sampler_catch_up();
    const struct code_entry *moved = code_map_move(from, to);
    if (!moved)
        return;
    const char *name = ((const struct method_info *)moved->code.method)->name;
    perf_files_move(name ? name : "", &moved->code, from, moved->perf_number);
    code_map_unlock();
}

void record_code_unload(const uint8_t *start, size_t size)
{
    sampler_catch_up();
    code_map_remove(start, size);
}

void record_arena_unload(const uint8_t *start)
{
    sampler_catch_up();
    code_map_remove_arena(start);
}
