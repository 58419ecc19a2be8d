/* Generated code. It is followed whatever the options, as stacks lead through it. */
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/listeners.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "format/clr_events/payloads.h"
#include "profiler/base/message.h"
#include "profiler/core/code_map.h"
#include "profiler/core/epoch.h"
#include "profiler/events/compile_timer.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <stdlib.h>
#include <string.h>

/* Only the event tells the tier, and only the callback that follows it may ask for IL offsets. */
static FAST_THREAD_LOCAL struct method_payload just_loaded;

static clr_result on_begin(CLR_SELF, clr_id function, clr_bool may_block UNUSED)
{
    compile_begin(function);
    return CLR_OK;
}

static clr_result on_begin_dynamic(struct clr_object *self, clr_id function, clr_bool may_block,
                                   const uint8_t *il UNUSED, uint32_t il_size UNUSED)
{
    return on_begin(self, function, may_block);
}

static void on_loaded(struct span payload)
{
    struct method_payload method = read_method_payload(payload);
    if (!method.function)
        return;
    just_loaded = method;
    compile_note_code(method.function, method.start);
}

static void on_unloaded(struct span payload)
{
    struct method_payload method = read_method_payload(payload);
    record_code_unload(method.start, method.size);
}

static clr_result on_dynamic_unloaded(CLR_SELF, clr_id function)
{
    epoch_forget(TABLE_METHODS, function);
    return CLR_OK;
}

static clr_result measure_frame(clr_id function, uintptr_t pc, clr_id frame UNUSED,
                                uint32_t context_size UNUSED, uint8_t *context UNUSED, void *data)
{
    struct code_info *replacement = data;
    const struct code_entry *running =
        function == replacement->method ? code_map_lock_entry(pc) : NULL;
    if (!running)
        return CLR_OK;
    replacement->adopted_frame =
        (uint32_t)arch_ryujit_frame_size(running->code.start, running->code.size);
    code_map_unlock();
    return CLR_FALSE;
}

static int earlier_first(const void *a, const void *b)
{
    uint32_t first = ((const struct code_il_offset *)a)->offset;
    uint32_t second = ((const struct code_il_offset *)b)->offset;
    return (first > second) - (first < second);
}

/* Returns them for free(). */
static struct code_il_offset *find_il_offsets(struct code_info *code)
{
    uint32_t count = 0;
    if (!CLR(GetILToNativeMapping3, (uintptr_t)code->start, 0, &count, NULL) || count == 0)
        return NULL;
    struct clr_il_range *ranges = calloc(count, sizeof *ranges);
    struct code_il_offset *offsets = calloc(count, sizeof *offsets);
    if (ranges && offsets &&
        CLR(GetILToNativeMapping3, (uintptr_t)code->start, count, &(uint32_t){0}, ranges)) {
        for (uint32_t i = 0; i < count; i++)
            if ((int32_t)ranges[i].il_offset >= 0 && ranges[i].start != ranges[i].end)
                offsets[code->il_offset_count++] =
                    (struct code_il_offset){ranges[i].start, ranges[i].il_offset};
        qsort(offsets, code->il_offset_count, sizeof *offsets, earlier_first);
        code->il_offsets = offsets;
    }
    free(ranges);
    return offsets;
}

static clr_result on_done(CLR_SELF, clr_id function, clr_result result, clr_bool may_block UNUSED)
{
    struct method_payload loaded =
        result >= 0 && just_loaded.function == function ? just_loaded : (struct method_payload){0};
    just_loaded.function = NULL;
    uint64_t duration;
    if (!compile_end(function, loaded.start, &duration))
        return CLR_OK;
    struct code_info code = {.method = function,
                             .start = loaded.start,
                             .size = loaded.size,
                             .tier = loaded.tier,
                             .is_ryujit = true};
    if (loaded.tier == TIER_1_OSR) /* it is compiled by the thread that runs what it replaces */
        (void)CLR(DoStackSnapshot, NULL, measure_frame, 0, &code, NULL, 0);
    struct code_il_offset *offsets =
        settings.features & FEATURE_LINES ? find_il_offsets(&code) : NULL;
    record_compilation(&coreclr_runtime, &code, duration);
    free(offsets);
    return CLR_OK;
}

/* perf reads a map only for anonymous memory, and under W^X generated code lies in a file. */
static void warn_if_map_is_useless(void)
{
    enum {
        FIRST_VERSION_THAT_MAPS_TWICE = 7
    };
    static const char text[] = "perf ignores the map of a .NET process unless that runs with "
                               "DOTNET_EnableWriteXorExecute=0; set it, or use `jitdump`";
    const char *setting = getenv("DOTNET_EnableWriteXorExecute");
    if (!setting)
        setting = getenv("COMPlus_EnableWriteXorExecute");
    if (setting ? strcmp(setting, "0") != 0
                : coreclr.major_version >= FIRST_VERSION_THAT_MAPS_TWICE)
        message("%s", text);
}

void coreclr_listen_to_compiler(void)
{
    if (settings.features & FEATURE_PERFMAP)
        warn_if_map_is_useless();
    coreclr.mask |= CLR_COMPILATIONS | CLR_DYNAMIC_METHOD_UNLOADS;
    if (settings.features & FEATURE_JITDUMP)
        coreclr.mask |= CLR_NO_PRECOMPILED_CODE;
    CLR_LISTEN(JITCompilationStarted, on_begin);
    CLR_LISTEN(JITCompilationFinished, on_done);
    CLR_LISTEN(DynamicMethodJITCompilationStarted, on_begin_dynamic);
    CLR_LISTEN(DynamicMethodJITCompilationFinished, on_done);
    CLR_LISTEN(DynamicMethodUnloaded, on_dynamic_unloaded);
    event_pipe_listen(KEYWORD_JIT, RUNTIME_METHOD_LOAD, on_loaded);
    event_pipe_listen(KEYWORD_JIT, RUNTIME_METHOD_LOAD_VERBOSE, on_loaded);
    event_pipe_listen(KEYWORD_JIT, RUNTIME_METHOD_UNLOAD, on_unloaded);
    event_pipe_listen(KEYWORD_JIT, RUNTIME_METHOD_UNLOAD_VERBOSE, on_unloaded);
}
