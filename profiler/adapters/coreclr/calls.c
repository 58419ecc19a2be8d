/* Chooses the methods that CoreCLR hooks, and passes their calls on. */
#include "profiler/events/calls.h"

#include "arch/clr_hooks.h"
#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/hooked_methods.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/modules.h"
#include "profiler/adapters/coreclr/types.h"
#include "profiler/adapters/coreclr/unwound_calls.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Whether the log has been told of each limit. */
static struct {
    atomic_bool inlining;
    atomic_bool dynamic_methods;
} has_told;

/* Writes into TEXT the name of the type, a NUL, and the name of the method. Returns where the last
 * starts, or 0 on failure. */
static size_t write_type_and_method(struct text *text, clr_id module, clr_token method)
{
    struct clr_object *metadata = metadata_open(module);
    clr_token type;
    uint32_t length;
    size_t start = 0;
    if (metadata && CLR_ON(metadata, GetMethodProps, method, &type, NULL, 0, NULL, NULL, NULL, NULL,
                           NULL, NULL)) {
        add_type_name(text, metadata, type, "/");
        remove_arities(text, 0);
        text_add(text, ":");
        start = text->is_full ? 0 : text->length;
    }
    if (start && CLR_ON(metadata, GetMethodProps, method, NULL, text->wide, WIDE_NAME_SIZE, &length,
                        NULL, NULL, NULL, NULL, NULL))
        text_add_wide_buffer(text);
    if (start)
        text->bytes[start - 1] = '\0';
    metadata_close(metadata);
    return start;
}

static clr_id module_of(clr_id function)
{
    clr_id module = NULL;
    (void)CLR(GetFunctionInfo2, function, NULL, NULL, &module, NULL, 0, NULL, NULL);
    return module;
}

static bool callspec_wants(clr_id module, const struct method_info *info)
{
    struct text *text = text_new();
    size_t method_start = text ? write_type_and_method(text, module, info->token) : 0;
    bool wanted = false;
    if (method_start) {
        /* The namespace ends at the last dot in the outermost type's name. */
        char *dot = memrchr(text->bytes, '.', strcspn(text->bytes, "/"));
        if (dot)
            *dot = '\0';
        wanted = callspec_selects(&launch.callspec,
                                  &(struct callspec_subject){
                                      .assembly = info->image.name ? info->image.name : "",
                                      .name_space = dot ? text->bytes : "",
                                      .type = dot ? dot + 1 : text->bytes,
                                      .method = text->bytes + method_start,
                                      .in_program = module == module_of_program(),
                                  });
    }
    free(text);
    return wanted;
}

/* Sets INFO, whose name the caller frees. */
static bool is_wanted(clr_id function, struct method_info *info)
{
    coreclr_runtime.describe_method(function, info);
    return !info->hidden &&
           (launch.callspec.count == 0 || callspec_wants(module_of(function), info));
}

/* The runtime asks this before it compiles FUNCTION, and later passes the result to the hooks. */
static clr_id choose_hooks(clr_id function, void *data UNUSED, clr_bool *hooked)
{
    struct method_info info = {0};
    const struct hooked_method *method =
        is_wanted(function, &info) ? hooked_method_add(function, module_of(function), &info) : NULL;
    free(info.name);
    *hooked = method != NULL;
    return method ? method : function;
}

static bool has_hooks;

bool coreclr_hooks_calls_of(clr_id function)
{
    struct method_info info = {0};
    bool is_hooked = has_hooks && is_wanted(function, &info);
    free(info.name);
    if (is_hooked && !atomic_exchange(&has_told.inlining, true))
        record_limit((struct notice_scope){.with = ALLOC_FEATURES},
                     "methods whose calls are counted are not inlined, so the program may allocate "
                     "objects that .NET would have optimized away; take allocations from a run "
                     "that counts no calls");
    return is_hooked;
}

/* A dynamic method has no metadata. Its name is that of a method of `object`. */
static bool callspec_wants_dynamic(clr_id function, const struct method_info *info)
{
    clr_id module = NULL;
    uint32_t length;
    struct text *text = text_new();
    bool is_named = text && CLR(GetDynamicFunctionInfo, function, &module, NULL, NULL,
                                WIDE_NAME_SIZE, &length, text->wide);
    if (is_named)
        text_add_wide_buffer(text);
    bool wanted =
        is_named &&
        callspec_selects(&launch.callspec, &(struct callspec_subject){
                                               .assembly = info->image.name ? info->image.name : "",
                                               .name_space = "System",
                                               .type = "Object",
                                               .method = text->bytes,
                                               .in_program = module == module_of_program(),
                                           });
    free(text);
    return wanted;
}

void coreclr_note_uncounted_method(clr_id function)
{
    if (!(launch.features & FEATURE_CALLS) || has_told.dynamic_methods)
        return;
    struct method_info info = {0};
    coreclr_runtime.describe_method(function, &info);
    if (!info.hidden && callspec_wants_dynamic(function, &info) &&
        !atomic_exchange(&has_told.dynamic_methods, true))
        record_limit((struct notice_scope){.with = FEATURE_CALLS},
                     ".NET reports no calls of dynamic methods, such as compiled expressions and "
                     "regular expressions; their time is in their callers'");
    free(info.name);
}

static void on_enter(const void *method)
{
    record_enter(&hooked_runtime, method);
}

static void on_leave(const void *method)
{
    record_leave(method);
}

bool coreclr_has_call_hooks(void)
{
    return arch_clr_hooks(on_enter, on_leave).enter != NULL;
}

void coreclr_listen_to_calls(void)
{
    struct arch_clr_hooks hooks = arch_clr_hooks(on_enter, on_leave);
    has_hooks = true;
    unwound_calls_listen();
    if (!CLR(SetFunctionIDMapper2, choose_hooks, NULL) ||
        !CLR(SetEnterLeaveFunctionHooks3, hooks.enter, hooks.leave, hooks.leave))
        record_limit((struct notice_scope){.with = FEATURE_CALLS},
                     "the runtime refused the hooks for calls, so none is recorded");
}
