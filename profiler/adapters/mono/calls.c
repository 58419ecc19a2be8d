/* Chooses the methods that Mono instruments, for `calls` and for `waits`, and passes their calls
 * on.
 */
#include "profiler/events/calls.h"

#include "profiler/adapters/mono/blocking_calls.h"
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/events/waits.h"
#include "profiler/options/settings.h"

#include <string.h>

enum {
    NESTING_LIMIT = 32
};

/* Writes Outer/Inner without the `1 of generic types, and returns the outermost class. */
static MonoClass *spell_type(MonoClass *class, char *name, size_t size)
{
    MonoClass *nest[NESTING_LIMIT] = {class};
    size_t count = 1;
    while (count < NESTING_LIMIT && (nest[count] = mono.class_get_nesting_type(nest[count - 1])))
        count++;
    name[0] = '\0';
    for (size_t i = count; i-- > 0;) {
        const char *part = mono.class_get_name(nest[i]);
        size_t used = strlen(name);
        snprintf(name + used, size - used, "%.*s%s", (int)strcspn(part, "`"), part, i ? "/" : "");
    }
    return nest[count - 1];
}

static bool callspec_wants(const struct callspec *spec, MonoMethod *method, bool calls_native)
{
    char type[512];
    MonoClass *class = mono.method_get_class(method);
    MonoImage *image = mono.class_get_image(class);
    MonoAssembly *program = mono.assembly_get_main();
    const char *assembly = mono.image_get_name(image);
    struct callspec_subject subject = {
        .assembly = assembly ? assembly : "",
        .name_space = mono.class_get_namespace(spell_type(class, type, sizeof type)),
        .type = type,
        .method = mono.method_get_name(method),
        .in_program = program && mono.assembly_get_image(program) == image,
        .calls_native = calls_native,
    };
    return callspec_selects(spec, &subject);
}

/* Wrappers stay out: each would count as a second call of what it wraps, and those that native
 * code enters run before the thread may call the profiler. A dynamic method is a wrapper in name
 * only. */
static bool is_wanted(MonoMethod *method)
{
    bool calls_native = false;
    if (mono.method_get_token(method) == 0) {
        char *name = mono.method_full_name(method, false);
        calls_native = IS_WRAPPER(name, "managed-to-native)") && !strstr(name, ":__icall_wrapper_");
        bool is_plumbing =
            IS_WRAPPER(name, "") && !IS_WRAPPER(name, "dynamic-method)") && !calls_native;
        mono.free(name);
        if (is_plumbing)
            return false;
    }
    const struct callspec *spec = &launch.callspec;
    return spec->count == 0 ? !calls_native : callspec_wants(spec, method, calls_native);
}

static MonoProfilerCallInstrumentationFlags choose_hooks(MonoProfiler *profiler UNUSED,
                                                         MonoMethod *method)
{
    bool is_counted = (launch.features & FEATURE_CALLS) && is_wanted(method);
    bool blocks = (launch.features & FEATURE_WAITS) && blocking_calls_consider(method, is_counted);
    if (!is_counted && !blocks)
        return MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
    return MONO_PROFILER_CALL_INSTRUMENTATION_ENTER | MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE |
           MONO_PROFILER_CALL_INSTRUMENTATION_TAIL_CALL |
           MONO_PROFILER_CALL_INSTRUMENTATION_EXCEPTION_LEAVE;
}

static void on_enter(MonoProfiler *profiler UNUSED, MonoMethod *method,
                     MonoProfilerCallContext *context UNUSED)
{
    record_enter(&mono_runtime, method);
}

static void on_leave(MonoProfiler *profiler UNUSED, MonoMethod *method,
                     MonoProfilerCallContext *context UNUSED)
{
    record_leave(method);
}

/* These two take the place of the two above under `waits`, which spares plain calls the search. */
static void on_enter_or_block(MonoProfiler *profiler UNUSED, MonoMethod *method,
                              MonoProfilerCallContext *context UNUSED)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    enum blocking_role role = blocking_role_of(method);
    if (role != BLOCKS)
        record_enter(&mono_runtime, method);
    if (role != BLOCKS_NOT)
        record_wait_begin(&mono_runtime, &caller);
}

static void on_leave_or_unblock(MonoProfiler *profiler UNUSED, MonoMethod *method,
                                MonoProfilerCallContext *context UNUSED)
{
    enum blocking_role role = blocking_role_of(method);
    if (role != BLOCKS_NOT)
        record_wait_end();
    if (role != BLOCKS)
        record_leave(method);
}

static void on_tail_call(MonoProfiler *profiler, MonoMethod *method, MonoMethod *target UNUSED)
{
    on_leave_or_unblock(profiler, method, NULL);
}

static void on_unwound(MonoProfiler *profiler, MonoMethod *method, MonoObject *exception UNUSED)
{
    on_leave_or_unblock(profiler, method, NULL);
}

static bool can_match_callspec(void)
{
    return mono.assembly_get_main && mono.assembly_get_image && mono.class_get_name &&
           mono.class_get_namespace && mono.class_get_nesting_type;
}

bool mono_listen_to_calls(MonoProfilerHandle handle)
{
    bool has_waits = launch.features & FEATURE_WAITS;
    if (!mono.profiler_set_call_instrumentation_filter_callback ||
        (has_waits && !mono.class_get_name) ||
        (launch.callspec.count > 0 && !can_match_callspec()) ||
        !MONO_LISTEN(handle, method_leave, has_waits ? on_leave_or_unblock : on_leave) ||
        !MONO_LISTEN(handle, method_tail_call, on_tail_call) ||
        !MONO_LISTEN(handle, method_exception_leave, on_unwound) ||
        !MONO_LISTEN(handle, method_enter, has_waits ? on_enter_or_block : on_enter))
        return false;
    mono.profiler_set_call_instrumentation_filter_callback(handle, choose_hooks);
    return true;
}
