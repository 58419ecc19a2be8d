/* Chooses the methods that CoreCLR hooks, and passes their calls on. */
#include "profiler/calls.h"

#include "profiler/coreclr/listeners.h"
#include "profiler/coreclr/metadata.h"
#include "profiler/coreclr/modules.h"
#include "profiler/coreclr/types.h"
#include "profiler/events.h"
#include "profiler/settings.h"

#include <stdlib.h>
#include <string.h>

/* Spells the type, a NUL and the method into TEXT. Returns where the method starts, or 0. */
static size_t spell_subject(struct text *text, clr_id module, clr_token method)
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
        text_add_given(text);
    if (start)
        text->bytes[start - 1] = '\0';
    metadata_close(metadata);
    return start;
}

static bool callspec_wants(clr_id function, const struct method_info *info)
{
    clr_id module = NULL;
    (void)CLR(GetFunctionInfo2, function, NULL, NULL, &module, NULL, 0, NULL, NULL);
    struct text *text = text_new();
    size_t method_start = text ? spell_subject(text, module, info->token) : 0;
    bool wanted = false;
    if (method_start) {
        char *dot = memrchr(text->bytes, '.', strcspn(text->bytes, "/"));
        if (dot)
            *dot = '\0';
        wanted = callspec_selects(&settings.callspec,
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

static bool is_wanted(clr_id function)
{
    struct method_info info = {0};
    coreclr_runtime.describe_method(function, &info);
    free(info.name);
    return !info.hidden && (settings.callspec.count == 0 || callspec_wants(function, &info));
}

static clr_id choose_hooks(clr_id function, void *data UNUSED, clr_bool *hooked)
{
    *hooked = is_wanted(function);
    return function;
}

static clr_result on_inlining(CLR_SELF, clr_id caller UNUSED, clr_id callee, clr_bool *allowed)
{
    *allowed = !is_wanted(callee);
    return CLR_OK;
}

static void on_enter(clr_id function, clr_id frame UNUSED)
{
    record_enter(&coreclr_runtime, function);
}

static void on_leave(clr_id function, clr_id frame UNUSED)
{
    record_leave(function);
}

static clr_result on_unwinding(CLR_SELF, clr_id function)
{
    calls_unwind_begin(function);
    return CLR_OK;
}

static clr_result on_unwound(CLR_SELF)
{
    calls_unwind_end(true);
    return CLR_OK;
}

static clr_result on_catching(CLR_SELF, clr_id function UNUSED, clr_id exception UNUSED)
{
    calls_unwind_end(false);
    return CLR_OK;
}

/* The hooks are accepted only after the mask. */
void coreclr_listen_to_calls(void)
{
    coreclr.mask |= CLR_CALLS | CLR_EXCEPTIONS;
    CLR_LISTEN(JITInlining, on_inlining);
    CLR_LISTEN(ExceptionUnwindFunctionEnter, on_unwinding);
    CLR_LISTEN(ExceptionUnwindFunctionLeave, on_unwound);
    CLR_LISTEN(ExceptionCatcherEnter, on_catching);
    if (!coreclr_set_mask(coreclr.mask) || !CLR(SetFunctionIDMapper2, choose_hooks, NULL) ||
        !CLR(SetEnterLeaveFunctionHooks3WithInfo, on_enter, on_leave, on_leave))
        record_notice("the runtime refused the hooks for calls, so none is recorded");
}
