/* Generated code. It is followed whatever the options, as stacks lead through it. */
#include "profiler/adapters/mono/earlier_code.h"
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/lines.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/base/library.h"
#include "profiler/core/code_map.h"
#include "profiler/events/compile_timer.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <stdatomic.h>

static void on_begin(MonoProfiler *profiler UNUSED, MonoMethod *method)
{
    compile_begin(method);
}

static const char *trampoline_name(MonoProfilerCodeBufferType type)
{
    switch (type) {
    case MONO_PROFILER_CODE_BUFFER_UNBOX_TRAMPOLINE:
        return "(trampoline) unbox";
    case MONO_PROFILER_CODE_BUFFER_IMT_TRAMPOLINE:
        return "(trampoline) interface dispatch";
    case MONO_PROFILER_CODE_BUFFER_GENERICS_TRAMPOLINE:
        return "(trampoline) generic context";
    case MONO_PROFILER_CODE_BUFFER_SPECIFIC_TRAMPOLINE:
        return "(trampoline) first call";
    case MONO_PROFILER_CODE_BUFFER_DELEGATE_INVOKE:
        return "(trampoline) delegate invoke";
    case MONO_PROFILER_CODE_BUFFER_EXCEPTION_HANDLING:
        return "(trampoline) exception handling";
    default:
        return "(trampoline) helper";
    }
}

static void on_code_buffer(MonoProfiler *profiler UNUSED, const mono_byte *code, uint64_t size,
                           MonoProfilerCodeBufferType type, const void *method)
{
    if (type == MONO_PROFILER_CODE_BUFFER_EXCEPTION_HANDLING)
        mono_infer_earlier_chunk(code);
    if (type == MONO_PROFILER_CODE_BUFFER_METHOD)
        compile_note_code(method, code);
    else if ((int64_t)size < 0) /* on s390x some are reported from their end backwards */
        record_trampoline(code + (int64_t)size, (size_t)-size, trampoline_name(type));
    else
        record_trampoline(code, (size_t)size, trampoline_name(type));
}

static void on_chunk_created(MonoProfiler *profiler UNUSED, const mono_byte *chunk, uintptr_t size)
{
    code_map_add_arena(chunk, size);
}

static void on_chunk_destroyed(MonoProfiler *profiler UNUSED, const mono_byte *chunk)
{
    record_arena_unload(chunk);
}

/* Precompiled code cannot always be turned off from within; see can_choose_aot_mode(). */
static void notice_if_precompiled(const struct code_info *code)
{
    static atomic_bool noticed;
    if ((launch.features & (FEATURE_CALLS | FEATURE_JITDUMP)) && !noticed &&
        library_find((uintptr_t)code->start, NULL) && !atomic_exchange(&noticed, true))
        record_lasting_notice(
            "this runtime kept precompiled code on, so its calls are not counted and perf "
            "cannot walk through it; run `mono -O=-aot`");
}

/* This also comes for precompiled methods, and again for each alias of the same code. */
static void on_done(MonoProfiler *profiler UNUSED, MonoMethod *method, MonoJitInfo *jit_info)
{
    struct code_info code = jit_info ? mono_describe_code(jit_info) : (struct code_info){0};
    struct compile_time duration;
    if (!compile_end(method, code.start, &duration) || !code.method) {
        notice_if_precompiled(&code);
        return;
    }
    mono_lines_find(&code, jit_info);
    record_compilation(&mono_runtime, &code, duration);
    mono_lines_release(&code);
}

static void on_failed(MonoProfiler *profiler UNUSED, MonoMethod *method)
{
    struct compile_time duration;
    compile_end(method, NULL, &duration);
}

static void on_invoke(MonoProfiler *profiler UNUSED, MonoMethod *method)
{
    compile_suspend(method);
}

static void on_invoked(MonoProfiler *profiler UNUSED, MonoMethod *method)
{
    compile_resume(method);
}

bool mono_listen_to_compiler(MonoProfilerHandle handle)
{
    mono_add_earlier_chunks();
    (void)(MONO_LISTEN(handle, method_end_invoke, on_invoked) &&
           MONO_LISTEN(handle, method_begin_invoke, on_invoke));
    (void)MONO_LISTEN(handle, jit_failed, on_failed);
    return MONO_LISTEN(handle, jit_chunk_destroyed, on_chunk_destroyed) &&
           MONO_LISTEN(handle, jit_chunk_created, on_chunk_created) &&
           MONO_LISTEN(handle, jit_done, on_done) &&
           MONO_LISTEN(handle, jit_code_buffer, on_code_buffer) &&
           MONO_LISTEN(handle, jit_begin, on_begin);
}
