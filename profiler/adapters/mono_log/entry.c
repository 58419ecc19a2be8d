/* Starts the recorder under the contract of Mono's own profiler, and reports what only that one
 * does. */
#include "profiler/adapters/mono_log/entry.h"

#include "profiler/adapters/mono/api.h"
#include "profiler/adapters/mono/init.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/adapters/mono/overflow.h"
#include "profiler/adapters/mono_log/managed.h"
#include "profiler/adapters/mono_log/mlpd_file.h"
#include "profiler/adapters/mono_log/port.h"
#include "profiler/base/message.h"
#include "profiler/events/allocations.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <stdlib.h>

static struct {
    MonoProfilerHandle handle;
    struct stock_switches at_launch;
} stock;

static void on_allocation(MonoProfiler *profiler UNUSED, MonoObject *object)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    overflow_check();
    record_placed_allocation(&mono_runtime, object->vtable, object, &caller);
}

static void on_clause(MonoProfiler *profiler UNUSED, MonoMethod *method, uint32_t index,
                      MonoExceptionEnum type, MonoObject *exception)
{
    record_clause(
        &mono_runtime, method,
        (struct clause_row){.type = type, .index = index, .object = (uintptr_t)exception});
}

static void on_code_buffer(MonoProfiler *profiler UNUSED, const mono_byte *code, uint64_t size,
                           MonoProfilerCodeBufferType type, const void *name)
{
    SHARED_WRITE(clock_ticks(), code_buffer, .type = type, .address = (uintptr_t)code,
                 .size = (uint64_t)llabs((int64_t)size),
                 .name = type == MONO_PROFILER_CODE_BUFFER_SPECIFIC_TRAMPOLINE ? name : NULL);
}

/* Generated code skips a hook that has no callback. */
static void follow_switches(void)
{
    (void)MONO_LISTEN(stock.handle, gc_allocation,
                      is_recording(FEATURE_ALLOC) ? on_allocation : NULL);
    (void)MONO_LISTEN(stock.handle, exception_clause,
                      is_recording(FEATURE_EXCEPTION) ? on_clause : NULL);
    (void)MONO_LISTEN(stock.handle, jit_code_buffer,
                      is_recording(FEATURE_CODE_BUFFER) ? on_code_buffer : NULL);
}

static void on_assembly_loaded(MonoProfiler *profiler UNUSED, MonoAssembly *assembly)
{
    struct image_info image = mono_describe_image(mono.assembly_get_image(assembly));
    char *name = mono.stringify_assembly_name(mono.assembly_get_name(assembly));
    record_assembly_load(&image, name);
    mono.free(name);
}

static void on_context_loaded(MonoProfiler *profiler UNUSED, MonoAppContext *context)
{
    uint32_t number = (uint32_t)mono.context_get_id(context);
    uint32_t domain = (uint32_t)mono.context_get_domain_id(context);
    SHARED_WRITE(clock_ticks(), context_load, .context = number, .domain = domain);
}

static void on_initialized(MonoProfiler *profiler UNUSED)
{
    stock_serve_managed_code(stock.at_launch, follow_switches);
}

static void listen_as_stock(void)
{
    stock.handle = mono.profiler_create(NULL);
    follow_switches();
    if (mono.profiler_enable_clauses) /* Mono 5.14 need not be asked */
        mono.profiler_enable_clauses();
    if (!MONO_HAS_ALL(MONO_STOCK_FUNCTIONS) || !mono.assembly_get_image)
        return;
    (void)MONO_LISTEN(stock.handle, assembly_loaded, on_assembly_loaded);
    (void)MONO_LISTEN(stock.handle, context_loaded, on_context_loaded);
    (void)MONO_LISTEN(stock.handle, runtime_initialized, on_initialized);
}

void logprof_stand_in_for_stock(const char *description, const void *caller)
{
    struct stock_options options;
    const char *text = mono_options_in(description);
    if (!mono_may_start(description, caller))
        return;
    if (!stock_options_parse(&options, text)) {
        message("out of memory; the program runs unprofiled");
        return;
    }
    if (options.recorder.help) {
        stock_options_print_help(stdout);
        exit(EXIT_SUCCESS);
    }
    uint16_t port = options.has_port ? command_port_open(options.port) : 0;
    stock.at_launch = options.switches;
    bool is_running =
        mono_start_as_requested((struct start_request){.options_text = text,
                                                       .options = &options.recorder,
                                                       .sink = mlpd_sink(text, port, options.zip)});
    if (is_running)
        listen_as_stock();
    if (port && is_running)
        command_port_serve();
    else if (port)
        command_port_close();
}
