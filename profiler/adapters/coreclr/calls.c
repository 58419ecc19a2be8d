/* Chooses the methods that CoreCLR hooks, and passes their calls on. */
#include "profiler/events/calls.h"

#include "arch/clr_hooks.h"
#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/hooked_methods.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/modules.h"
#include "profiler/adapters/coreclr/types.h"
#include "profiler/base/array.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <stdlib.h>
#include <string.h>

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
    return is_hooked;
}

static void on_enter(const void *method)
{
    record_enter(&hooked_runtime, method);
}

static void on_leave(const void *method)
{
    record_leave(method);
}

struct live_method {
    clr_id function;
    uint32_t frames;
};

struct live_methods {
    struct live_method *items;
    uint32_t count;
    uint32_t capacity;
};

static clr_result note_live_frame(clr_id function, uintptr_t pc UNUSED, clr_id frame UNUSED,
                                  uint32_t context_size UNUSED, uint8_t *context UNUSED, void *data)
{
    struct live_methods *live = data;
    struct live_method *items =
        array_reserve(live->items, &live->capacity, live->count + 1, sizeof *items);
    if (!items)
        return CLR_FALSE;
    live->items = items;
    items[live->count++] = (struct live_method){function, 1};
    return CLR_OK;
}

/* Lists the methods on the calling thread's stack in the order of their ids, each once and with its
 * number of frames. */
static bool find_live_methods(struct live_methods *live)
{
    if (!CLR(DoStackSnapshot, NULL, note_live_frame, 0, live, NULL, 0) || live->count == 0)
        return false;
    qsort(live->items, live->count, sizeof *live->items, clr_compare_ids);
    struct live_method *last = live->items;
    for (uint32_t i = 1; i < live->count; i++) {
        if (live->items[i].function == last->function)
            last->frames++;
        else
            *++last = live->items[i];
    }
    live->count = (uint32_t)(last - live->items) + 1;
    return true;
}

/* The callbacks for unwinding skip frames after a rethrow, and come out of order at native code.
 * But as a handler starts, the runtime's walker shows only the frames that are left. */
static void leave_unwound_calls(void)
{
    const struct call_stack *stack = &thread_state->calls;
    struct live_methods live = {0};
    if (stack->depth > 0 && find_live_methods(&live)) {
        uint32_t kept = 0;
        for (uint32_t level = 1; level <= stack->depth; level++) {
            if (stack->calls[level].runtime != &hooked_runtime)
                continue;
            const struct hooked_method *open = stack->calls[level].method;
            struct live_method *method =
                bsearch(&open->function, live.items, live.count, sizeof *method, clr_compare_ids);
            if (method && method->frames > 0) {
                method->frames--;
                kept = level;
            }
        }
        for (uint32_t level = stack->depth; level > kept; level--)
            if (stack->calls[level].runtime == &hooked_runtime)
                record_leave(stack->calls[level].method);
    }
    free(live.items);
}

static clr_result on_finally(CLR_SELF, clr_id function UNUSED)
{
    leave_unwound_calls();
    return CLR_OK;
}

static clr_result on_catch(CLR_SELF, clr_id function UNUSED, clr_id exception UNUSED)
{
    leave_unwound_calls();
    return CLR_OK;
}

bool coreclr_has_call_hooks(void)
{
    return arch_clr_hooks(on_enter, on_leave).enter != NULL;
}

void coreclr_listen_to_calls(void)
{
    struct arch_clr_hooks hooks = arch_clr_hooks(on_enter, on_leave);
    has_hooks = true;
    CLR_LISTEN(ExceptionUnwindFinallyEnter, on_finally);
    CLR_LISTEN(ExceptionCatcherEnter, on_catch);
    if (!CLR(SetFunctionIDMapper2, choose_hooks, NULL) ||
        !CLR(SetEnterLeaveFunctionHooks3, hooks.enter, hooks.leave, hooks.leave))
        record_lasting_notice("the runtime refused the hooks for calls, so none is recorded");
}
