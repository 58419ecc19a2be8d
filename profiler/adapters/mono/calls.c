/* Chooses the methods that Mono instruments, and passes their calls on. */
#include "profiler/events/calls.h"

#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/metadata.h"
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
    if (!is_wanted(method))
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

static void on_tail_call(MonoProfiler *profiler UNUSED, MonoMethod *method,
                         MonoMethod *target UNUSED)
{
    record_leave(method);
}

static void on_unwound(MonoProfiler *profiler UNUSED, MonoMethod *method,
                       MonoObject *exception UNUSED)
{
    record_leave(method);
}

static bool can_match_callspec(void)
{
    return mono.assembly_get_main && mono.assembly_get_image && mono.class_get_name &&
           mono.class_get_namespace && mono.class_get_nesting_type;
}

bool mono_listen_to_calls(MonoProfilerHandle handle)
{
    if (!mono.profiler_set_call_instrumentation_filter_callback ||
        (launch.callspec.count > 0 && !can_match_callspec()) ||
        !MONO_LISTEN(handle, method_leave, on_leave) ||
        !MONO_LISTEN(handle, method_tail_call, on_tail_call) ||
        !MONO_LISTEN(handle, method_exception_leave, on_unwound) ||
        !MONO_LISTEN(handle, method_enter, on_enter))
        return false;
    mono.profiler_set_call_instrumentation_filter_callback(handle, choose_hooks);
    return true;
}
