#include "profiler/adapters/mono/metadata.h"

#include "profiler/adapters/mono/counters.h"
#include "profiler/adapters/mono/overflow.h"
#include "profiler/adapters/mono/sequence_points.h"
#include "profiler/base/ascii.h"

#include <signal.h>
#include <string.h>

bool mono_is_core_library(const char *image_name)
{
    return strcmp(image_name, "mscorlib") == 0 || strcmp(image_name, "System.Private.CoreLib") == 0;
}

struct image_info mono_describe_image(MonoImage *image)
{
    const char *name = mono.image_get_name(image); /* a module without an assembly has none */
    return (struct image_info){name ? name : "", mono.image_get_filename(image),
                               mono.image_get_guid(image)};
}

struct code_info mono_describe_code(MonoJitInfo *code)
{
    return (struct code_info){.method = mono.jit_info_get_method(code),
                              .start = mono.jit_info_get_code_start(code),
                              .size = (size_t)mono.jit_info_get_code_size(code)};
}

static void note_result(MonoMethod *method, struct method_info *info)
{
    if (!mono.method_signature || !mono.signature_get_return_type || !mono.type_full_name)
        return;
    MonoMethodSignature *signature = mono.method_signature(method);
    char *type = signature ? mono.type_full_name(mono.signature_get_return_type(signature)) : NULL;
    if (type)
        method_set_result(info, type);
    mono.free(type);
}

static void describe_method(const void *key, struct method_info *info)
{
    MonoMethod *method = (MonoMethod *)key;
    info->name = mono.method_full_name(method, true);
    info->image = mono_describe_image(mono.class_get_image(mono.method_get_class(method)));
    info->token = mono.method_get_token(method);
    info->hidden = mono_name_is_hidden(info->name);
    if (method_is_conversion(mono.method_get_name(method)))
        note_result(method, info);
}

static void describe_class(const void *key, struct class_info *info)
{
    MonoClass *class = mono.vtable_class((MonoVTable *)key);
    MonoType *type = mono.class_get_type(class);
    info->name = mono.type_get_name(type);
    info->image = mono_describe_image(mono.class_get_image(class));
    if (mono.class_get_rank(class) == 0 && mono.type_get_type(type) != MONO_TYPE_STRING)
        info->size = (uint32_t)mono_aligned_size((uint64_t)mono.class_instance_size(class));
}

static void release_name(void *name)
{
    mono.free(name);
}

static uint64_t object_size(const void *object)
{
    return mono_aligned_size(mono.object_get_size((MonoObject *)object));
}

/* Each domain's table also covers precompiled code. It has a method as soon as other threads can
 * run it, which is before its compiler reports it. */
static bool find_code(uintptr_t pc, struct code_info *code)
{
    MonoDomain *current = mono.domain_get();
    MonoDomain *root = mono.get_root_domain();
    MonoJitInfo *found = current ? mono.jit_info_table_find(current, (void *)pc) : NULL;
    if (!found && root && root != current)
        found = mono.jit_info_table_find(root, (void *)pc);
    if (found)
        *code = mono_describe_code(found);
    return found;
}

/* Mono names a precompiled image after its assembly, and never unloads it. What is not a method in
 * it is a jump to one. */
static bool find_precompiled_code(const char *path, uintptr_t pc, struct code_info *code)
{
    if (!path || !mono_can_attach_helper_threads())
        return false;
    *code = (struct code_info){0};
    const char *ending = path + strlen(path) - strnlen(path, strlen(".dll.so"));
    bool is_image = ascii_equal(ending, ".dll.so") || ascii_equal(ending, ".exe.so");
    if (is_image)
        find_code(pc, code);
    return is_image;
}

bool mono_can_attach_helper_threads(void)
{
    return mono.threads_attach_tools_thread ||
           (mono.thread_info_attach && mono.thread_info_set_flags);
}

static void attach_as_tools_thread(void)
{
    enum {
        NOT_STOPPED = 1,
        NOT_SAMPLED = 2
    };
    if (mono.threads_attach_tools_thread) {
        mono.threads_attach_tools_thread();
        return;
    }
    mono.thread_info_attach();
    mono.thread_info_set_flags(NOT_STOPPED | NOT_SAMPLED);
}

/* A tools thread is not stopped for collections, and must touch no object. Until the call has
 * marked it so, a collection may still try to stop it, and would wait for ever on a blocked signal.
 */
static void attach_helper_thread(void)
{
    if (!mono_can_attach_helper_threads())
        return;
    sigset_t suspending;
    sigset_t previous;
    sigemptyset(&suspending);
    sigaddset(&suspending, SIGPWR);
    sigaddset(&suspending, SIGXCPU);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&suspending, number);
    pthread_sigmask(SIG_UNBLOCK, &suspending, &previous);
    attach_as_tools_thread();
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

struct stack_walk {
    method_visitor *visit;
    void *data;
};

static mono_bool on_frame(MonoMethod *method, int32_t offset, int32_t il_offset UNUSED,
                          mono_bool managed UNUSED, void *data)
{
    const struct stack_walk *walk = data;
    return method && !walk->visit(method, offset > 0 ? (uintptr_t)offset : 0, walk->data);
}

static void walk_stack(method_visitor *visit, void *data)
{
    mono.stack_walk_no_il(on_frame, &(struct stack_walk){visit, data});
}

static void collect(void)
{
    mono.gc_collect(mono.gc_max_generation());
}

/* This takes the collector's lock, and so lets a collection that waits for this thread go on. */
static void yield_to_collector(void)
{
    if (mono.gc_get_used_size)
        mono.gc_get_used_size();
}

const struct runtime mono_runtime = {
    .describe_method = describe_method,
    .describe_class = describe_class,
    .release_name = release_name,
    .object_size = object_size,
    .find_code = find_code,
    .walk_stack = walk_stack,
    .find_il_offset = mono_il_offset_at,
    .attach_helper_thread = attach_helper_thread,
    .find_precompiled_code = find_precompiled_code,
    .collect = collect,
    .report_counters = mono_report_counters,
    .yield_to_collector = yield_to_collector,
    .collects_at_shutdown = true,
    .guarded_stack_size = MONO_GUARDED_STACK_SIZE,
};
