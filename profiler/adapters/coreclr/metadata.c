#include "profiler/adapters/coreclr/metadata.h"

#include "profiler/adapters/coreclr/forced_gc.h"
#include "profiler/adapters/coreclr/il_calls.h"
#include "profiler/adapters/coreclr/modules.h"
#include "profiler/adapters/coreclr/names.h"
#include "profiler/adapters/coreclr/precompiled.h"
#include "profiler/adapters/coreclr/signatures.h"
#include "profiler/core/code_map.h"

#include <stdlib.h>
#include <string.h>

enum {
    OBJECT_ALIGNMENT = sizeof(void *),
    OBJECT_OVERHEAD = 2 * sizeof(void *), /* the header and the pointer to the class */
    SMALLEST_OBJECT = 3 * sizeof(void *),
};

const char coreclr_lock_class;

static uint64_t aligned_size(uint64_t size)
{
    return (size + OBJECT_ALIGNMENT - 1) & ~(uint64_t)(OBJECT_ALIGNMENT - 1);
}

/* The parts of the runtime that are written in C#. Which of them serve a `new`, a `throw` or a
 * `lock` varies with the tier, and those for exceptions never return. */
static bool is_runtime_helper(const char *name)
{
    static const char *const prefixes[] = {
        "(wrapper il-stub) ",
        "System.Runtime.EH:",
        "System.Runtime.EH/",
        "System.Runtime.StackFrameIterator:",
        "System.Runtime.ExceptionServices.InternalCalls:",
        "System.Runtime.CompilerServices.CastHelpers:",
        "System.Diagnostics.Tracing.NativeRuntimeEventSource:",
        "System.RuntimeTypeHandle:InternalAlloc",
        "System.RuntimeTypeHandle:<InternalAlloc",
        "string:FastAllocateString ",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static bool add_dynamic_method(struct text *text, clr_id function, clr_id *module)
{
    static const char16_t stub_prefix[] = u"IL_STUB_";
    struct signature signature = {0};
    uint32_t size;
    uint32_t length;
    if (!CLR(GetDynamicFunctionInfo, function, module, &signature.at, &size, WIDE_NAME_SIZE,
             &length, text->wide))
        return false;
    size_t prefix_length = ARRAY_LENGTH(stub_prefix) - 1;
    bool is_stub = length > prefix_length &&
                   memcmp(text->wide, stub_prefix, prefix_length * sizeof *stub_prefix) == 0;
    text_add(text, is_stub ? "(wrapper il-stub) object:" : "(wrapper dynamic-method) object:");
    text_add_wide_buffer(text);
    text_add(text, " ");
    signature.end = signature.at + size;
    add_parameters(text, &signature);
    return true;
}

/* TEXT is only borrowed as a buffer, and SIGNATURE is left where it was. */
static void note_result(struct text *text, struct signature *signature, struct method_info *info)
{
    size_t start = text->length;
    const uint8_t *at = signature->at;
    add_result(text, signature);
    method_set_result(info, text->bytes + start);
    text_cut(text, start);
    signature->at = at;
}

static void add_method(struct text *text, clr_id function, clr_id *module, struct method_info *info)
{
    clr_token *token = &info->token;
    struct signature signature = {0};
    struct type_arguments *arguments = &signature.method.arguments;
    clr_id class;
    uint32_t size;
    if (!CLR(GetFunctionInfo2, function, NULL, &class, module, token, TYPE_ARGUMENT_LIMIT,
             &arguments->count, arguments->classes) ||
        !(signature.metadata = metadata_open(*module)) ||
        !CLR_ON(signature.metadata, GetMethodProps, *token, &signature.class.token, NULL, 0, NULL,
                NULL, &signature.at, &size, NULL, NULL)) {
        text_add(text, "[unnamed method]");
        metadata_close(signature.metadata);
        return;
    }
    struct type type;
    type_describe(class, &type);
    signature.end = signature.at + size;
    signature.class.arguments = type.arguments;
    signature.method.token = *token;
    if (arguments->count > TYPE_ARGUMENT_LIMIT)
        arguments->count = TYPE_ARGUMENT_LIMIT;

    if (class)
        add_signature_class(text, class);
    else
        add_type_name(text, signature.metadata, signature.class.token, "/");
    text_add(text, ":");
    size_t own_name = text->length;
    if (CLR_ON(signature.metadata, GetMethodProps, *token, NULL, text->wide, WIDE_NAME_SIZE, &size,
               NULL, NULL, NULL, NULL, NULL)) {
        text_add_wide_buffer(text);
        info->call_name = il_call_name(text->wide);
    }
    if (method_is_conversion(text->bytes + own_name))
        note_result(text, &signature, info);
    add_type_arguments(text, signature.metadata, *token, arguments);
    text_add(text, " ");
    add_parameters(text, &signature);
    metadata_close(signature.metadata);
}

static void describe_method(const void *key, struct method_info *info)
{
    struct text *text = text_new();
    clr_id module = NULL;
    info->call_name = CALL_INDIRECT; /* which is how a dynamic method is called */
    if (text && !add_dynamic_method(text, key, &module))
        add_method(text, key, &module, info);
    info->name = text_finish(text);
    info->image = module_image(module);
    info->hidden = info->name && is_runtime_helper(info->name);
}

/* The size of every instance, or 0 for strings and arrays, which have no layout. */
static uint32_t fixed_size(clr_id class)
{
    uint32_t field_count;
    uint32_t size;
    if (!CLR(GetClassLayout, class, NULL, 0, &field_count, &size))
        return 0;
    size = (uint32_t)aligned_size(type_is_value(class) ? size + OBJECT_OVERHEAD : size);
    return size < SMALLEST_OBJECT ? SMALLEST_OBJECT : size;
}

static void describe_class(const void *key, struct class_info *info)
{
    if (key == &coreclr_lock_class) {
        info->name = strdup("System.Threading.Lock");
        info->image = module_image(module_of_core_library());
        return;
    }
    struct text *text = text_new();
    if (text)
        add_class_name(text, key);
    info->name = text_finish(text);
    struct type type;
    type_describe(key, &type);
    info->size = type.rank ? 0 : fixed_size(key);
    while (type.element)
        type_describe(type.element, &type);
    info->image = module_image(type.module);
}

static uint64_t object_size(const void *object)
{
    size_t size = 0;
    (void)CLR(GetObjectSize2, object, &size);
    return aligned_size(size);
}

struct stack_walk {
    method_visitor *visit;
    void *data;
};

static clr_result on_frame(clr_id function, uintptr_t pc, clr_id frame UNUSED,
                           uint32_t context_size UNUSED, uint8_t *context UNUSED, void *data)
{
    const struct stack_walk *walk = data;
    return !function || walk->visit(function, pc, walk->data) ? CLR_OK : CLR_FALSE;
}

static void walk_stack(method_visitor *visit, void *data)
{
    (void)CLR(DoStackSnapshot, NULL, on_frame, 0, &(struct stack_walk){visit, data}, NULL, 0);
}

/* PC is a return address, and the call before it may be the last instruction of its statement. */
static uint32_t find_il_offset(const void *method UNUSED, uintptr_t pc)
{
    const struct code_entry *entry = code_map_lock_entry(pc - 1);
    if (!entry)
        return NO_IL_OFFSET;
    uint32_t il_offset = code_il_offset_at(&entry->code, pc - 1 - (uintptr_t)entry->code.start);
    code_map_unlock();
    return il_offset;
}

/* There is nothing to do, as any thread may call this runtime. */
static void attach_helper_thread(void)
{
}

const struct runtime coreclr_runtime = {
    .describe_method = describe_method,
    .describe_class = describe_class,
    .release_name = free,
    .object_size = object_size,
    .find_code = precompiled_find,
    .name_allocation = il_allocation_name,
    .walk_stack = walk_stack,
    .find_il_offset = find_il_offset,
    .attach_helper_thread = attach_helper_thread,
    .find_precompiled_code = precompiled_find_for_sampler,
    .collect = forced_gc_run,
    .hijacks_returns = true,
};
