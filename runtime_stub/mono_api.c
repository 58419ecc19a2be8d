/* As much of Mono's public API as the module needs. The executable exports it, as `mono` does. */
#include "runtime_stub/profiler.h"

#include <mono/jit/jit.h>
#include <mono/metadata/mono-gc.h>

#define UNUSED G_GNUC_UNUSED
#define FIRST_METHOD_TOKEN 0x06000001

#define SETTER(name, type)                                                          \
    void mono_profiler_set_##name##_callback(UNUSED MonoProfilerHandle handle,      \
                                             MonoProfiler##type##Callback callback) \
    {                                                                               \
        profiler.name = callback;                                                   \
    }
STUB_CALLBACKS(SETTER)

void mono_profiler_set_call_instrumentation_filter_callback(
    UNUSED MonoProfilerHandle handle, MonoProfilerCallInstrumentationFilterCallback cb)
{
    profiler.call_filter = cb;
}

MonoProfilerHandle mono_profiler_create(MonoProfiler *prof)
{
    profiler.data = prof;
    return (MonoProfilerHandle)&profiler;
}

void mono_free(void *memory)
{
    g_free(memory);
}

void mono_stack_walk_no_il(MonoStackWalk func, void *user_data)
{
    stub_walk(func, user_data);
}

#define GETTER(type, function, parameters, value) \
    type mono_##function parameters               \
    {                                             \
        return value;                             \
    }

/* clang-format off */
GETTER(mono_bool, profiler_enable_allocations, (void), TRUE)
GETTER(char *, get_runtime_build_info, (void), g_strdup("stub"))
GETTER(int64_t, gc_get_heap_size, (void), (int64_t)heap_size())
GETTER(MonoDomain *, get_root_domain, (void), &root_domain)
GETTER(MonoDomain *, domain_get, (void), &root_domain)
GETTER(int32_t, domain_get_id, (MonoDomain *domain), domain->id)

GETTER(const char *, image_get_name, (MonoImage *image), image->name)
GETTER(const char *, image_get_filename, (MonoImage *image), image->name)
GETTER(const char *, image_get_guid, (UNUSED MonoImage *image), NULL)
GETTER(mono_bool, image_is_dynamic, (UNUSED MonoImage *image), FALSE)

GETTER(MonoClass *, vtable_class, (MonoVTable *vtable), (MonoClass *)vtable)
GETTER(MonoType *, class_get_type, (MonoClass *klass), (MonoType *)klass)
GETTER(MonoImage *, class_get_image, (MonoClass *klass), &klass->domain->image)
GETTER(int, class_get_rank, (MonoClass *klass), klass->size == 0 ? 1 : 0)
GETTER(int32_t, class_instance_size, (MonoClass *klass), (int32_t)klass->size)
GETTER(char *, type_get_name, (MonoType *type), g_strdup(((MonoClass *)type)->name))
GETTER(int, type_get_type, (UNUSED MonoType *type), MONO_TYPE_CLASS)
GETTER(unsigned, object_get_size, (MonoObject *o), (unsigned)((struct object *)o)->size)

GETTER(MonoClass *, method_get_class, (MonoMethod *method), method->class)
GETTER(const char *, method_get_name, (MonoMethod *method), method->name)
GETTER(uint32_t, method_get_token, (UNUSED MonoMethod *method), FIRST_METHOD_TOKEN)
GETTER(char *, method_full_name, (MonoMethod *method, UNUSED mono_bool signature),
       g_strdup_printf("%s:%s ()", method->class->name, method->name))

/* The stub has no precompiled code, so a lookup finds nothing that jit_done has not reported. */
GETTER(MonoJitInfo *, jit_info_table_find, (UNUSED MonoDomain *domain, UNUSED void *addr), NULL)
GETTER(MonoMethod *, jit_info_get_method, (MonoJitInfo *ji), (MonoMethod *)ji)
GETTER(void *, jit_info_get_code_start, (MonoJitInfo *ji), ((MonoMethod *)ji)->code)
GETTER(int, jit_info_get_code_size, (UNUSED MonoJitInfo *ji), (int)method_code_size())
/* clang-format on */
