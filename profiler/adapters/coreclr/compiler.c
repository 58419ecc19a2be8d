/* Generated code. It is followed whatever the options, as stacks lead through it. */
#include "format/assembly_names.h"
#include "profiler/adapters/coreclr/code_versions.h"
#include "profiler/adapters/coreclr/collectible_code.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/il_calls.h"
#include "profiler/adapters/coreclr/il_offsets.h"
#include "profiler/adapters/coreclr/inlined_code.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/modules.h"
#include "profiler/adapters/coreclr/precompiled.h"
#include "profiler/adapters/coreclr/source_lines.h"
#include "profiler/base/message.h"
#include "profiler/core/code_map.h"
#include "profiler/core/epoch.h"
#include "profiler/events/compile_timer.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <stdlib.h>
#include <string.h>

/* Only the event tells the tier, and only the callback that follows it may ask for IL offsets. */
static FAST_THREAD_LOCAL struct clr_method_code just_loaded;

/* The dynamic method that this thread is compiling, if any. */
static FAST_THREAD_LOCAL clr_id dynamic_method;

/* Set at launch, and constant afterwards. */
static bool finds_lines;

static clr_result on_compiling(CLR_SELF, clr_id function, clr_bool may_block UNUSED)
{
    compile_begin(function);
    return CLR_OK;
}

static clr_result on_compiling_dynamic(struct clr_object *self, clr_id function, clr_bool may_block,
                                       const uint8_t *il UNUSED, uint32_t il_size UNUSED)
{
    dynamic_method = function;
    coreclr_note_uncounted_method(function);
    return on_compiling(self, function, may_block);
}

static bool is_of_framework(clr_id function)
{
    clr_id module = NULL;
    (void)CLR(GetFunctionInfo2, function, NULL, NULL, &module, &(clr_token){0}, 0, NULL, NULL);
    const char *assembly = module_image(module).name;
    return !assembly || is_framework_assembly(assembly);
}

/* What is inlined into a dynamic method cannot be told. Frameworks generate such methods to call
 * the program's, as ASP.NET Core does for each route's handler. */
static clr_result on_inlining(CLR_SELF, clr_id caller, clr_id callee, clr_bool *allowed)
{
    if (coreclr_hooks_calls_of(callee) ||
        (caller == dynamic_method && !is_of_framework(callee) && !il_is_trivial(callee)))
        *allowed = false;
    return CLR_OK;
}

static void on_loaded(struct clr_payload payload)
{
    struct clr_method_code code = clr_read_method_code(payload);
    if (!code.method || code.is_jit_helper)
        return;
    just_loaded = code;
    compile_note_code(clr_id_from(code.method), clr_id_from(code.start));
}

static void on_unloaded(struct clr_payload payload)
{
    struct clr_method_code code = clr_read_method_code(payload);
    record_code_unload(clr_id_from(code.start), code.size);
}

static clr_result on_dynamic_unloaded(CLR_SELF, clr_id function)
{
    epoch_forget(TABLE_METHODS, function);
    return CLR_OK;
}

struct frame_search {
    clr_id function;
    uintptr_t pc;
};

static clr_result find_frame_of(clr_id function, uintptr_t pc, clr_id frame UNUSED,
                                uint32_t context_size UNUSED, uint8_t *context UNUSED, void *data)
{
    struct frame_search *search = data;
    if (function != search->function)
        return CLR_OK;
    search->pc = pc;
    return CLR_FALSE;
}

/* On-stack replacement keeps the frame of the code that it replaces, which the compiling thread is
 * running. The code map may lack that code, as the thread that made it can still be on its way to
 * on_compiled(). */
static uint32_t size_of_replaced_frame(clr_id function)
{
    struct frame_search search = {.function = function};
    (void)CLR(DoStackSnapshot, NULL, find_frame_of, 0, &search, NULL, 0);
    uintptr_t start = code_version_start(function, search.pc);
    return start ? (uint32_t)arch_ryujit_frame_size((const uint8_t *)start, search.pc - start) : 0;
}

/* Events end early in the shutdown, while other threads still compile. The new code is then the
 * method's last version. Its tier stays unknown. */
static struct clr_method_code find_unannounced_code(clr_id function)
{
    struct code_versions versions = code_versions_of(function);
    uintptr_t start = versions.count > 0 ? versions.starts[versions.count - 1] : 0;
    struct clr_code_range range;
    uint32_t count = 0;
    if (!start || precompiled_find(start, &(struct code_info){0}) ||
        !CLR(GetCodeInfo4, start, 1, &count, &range) || count != 1)
        return (struct clr_method_code){0};
    if (code_map_lock_entry(range.start)) {
        code_map_unlock();
        return (struct clr_method_code){0};
    }
    compile_note_code(function, clr_id_from(range.start));
    return (struct clr_method_code){.start = range.start, .size = (uint32_t)range.size};
}

static clr_result on_compiled(CLR_SELF, clr_id function, clr_result result,
                              clr_bool may_block UNUSED)
{
    struct clr_method_code loaded = {0};
    if (result >= 0 && clr_id_from(just_loaded.method) == function)
        loaded = just_loaded;
    else if (result >= 0)
        loaded = find_unannounced_code(function);
    just_loaded.method = 0;
    struct compile_time duration;
    bool has_code = compile_end(function, clr_id_from(loaded.start), &duration);
    struct inlining *inlining = inlined_code_take(function);
    bool is_dynamic = function == dynamic_method;
    if (is_dynamic)
        dynamic_method = NULL;
    else if (loaded.tier == TIER_OPTIMIZED || loaded.tier == TIER_1 || loaded.tier == TIER_1_OSR)
        inlined_code_note_optimized();
    if (!has_code) {
        inlining_release(inlining);
        return CLR_OK;
    }
    struct code_info code = {.method = function,
                             .start = clr_id_from(loaded.start),
                             .size = loaded.size,
                             .tier = loaded.tier,
                             .inlining = inlining,
                             .is_ryujit = true};
    if (loaded.tier == TIER_1_OSR)
        code.adopted_frame = size_of_replaced_frame(function);
    struct code_il_offset *offsets = is_dynamic ? NULL : il_offsets_find(&code);
    struct code_line *lines = finds_lines ? source_lines_find(&code) : NULL;
    record_compilation(&coreclr_runtime, &code, duration);
    collectible_code_add(&code);
    free(lines);
    free(offsets);
    inlining_release(inlining);
    return CLR_OK;
}

/* perf reads a map only for anonymous memory, and under W^X generated code lies in a file. */
void coreclr_warn_if_perf_map_is_useless(void)
{
    enum {
        FIRST_VERSION_WITH_WRITE_XOR_EXECUTE = 7
    };
    static const char text[] = "perf ignores the map of a .NET process unless that runs with "
                               "DOTNET_EnableWriteXorExecute=0; set it";
    const char *setting = getenv("DOTNET_EnableWriteXorExecute");
    if (!setting)
        setting = getenv("COMPlus_EnableWriteXorExecute");
    bool is_on = setting ? strcmp(setting, "0") != 0
                         : coreclr.major_version >= FIRST_VERSION_WITH_WRITE_XOR_EXECUTE;
    if (is_on)
        message("%s%s", text, launch.features & FEATURE_JITDUMP ? "" : ", or use `jitdump`");
}

void coreclr_listen_to_compiler(void)
{
    CLR_LISTEN(JITCompilationStarted, on_compiling);
    CLR_LISTEN(JITCompilationFinished, on_compiled);
    CLR_LISTEN(DynamicMethodJITCompilationStarted, on_compiling_dynamic);
    CLR_LISTEN(DynamicMethodJITCompilationFinished, on_compiled);
    CLR_LISTEN(JITInlining, on_inlining);
    CLR_LISTEN(DynamicMethodUnloaded, on_dynamic_unloaded);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_METHOD_LOAD, on_loaded);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_METHOD_LOAD_VERBOSE, on_loaded);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_METHOD_UNLOAD, on_unloaded);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_METHOD_UNLOAD_VERBOSE, on_unloaded);
    inlined_code_listen();
}

void coreclr_find_lines_for_jitdump(void)
{
    finds_lines = true;
}
