/* Threads, images and domains. These are always recorded. */
#include "profiler/events.h"
#include "profiler/mono/listeners.h"
#include "profiler/mono/metadata.h"
#include "profiler/thread.h"

static void on_thread_started(MonoProfiler *profiler UNUSED, uintptr_t thread UNUSED)
{
    record_thread_start();
}

static void on_thread_name(MonoProfiler *profiler UNUSED, uintptr_t thread, const char *name)
{
    thread_rename((pthread_t)thread, name);
}

static void on_image_loaded(MonoProfiler *profiler UNUSED, MonoImage *image)
{
    struct image_info info = mono_describe_image(image);
    record_image_load(&info);
}

static void on_image_unloading(MonoProfiler *profiler UNUSED, MonoImage *image)
{
    struct image_info info = mono_describe_image(image);
    record_image_unload(&info);
}

static void on_domain_loaded(MonoProfiler *profiler UNUSED, MonoDomain *domain)
{
    record_domain_load((uint32_t)mono.domain_get_id(domain));
}

static void on_domain_name(MonoProfiler *profiler UNUSED, MonoDomain *domain, const char *name)
{
    record_domain_name((uint32_t)mono.domain_get_id(domain), name);
}

/* None of the domain's code runs after this, and none of its memory has been freed yet. */
static void on_domain_unloading(MonoProfiler *profiler UNUSED, MonoDomain *domain)
{
    record_domain_unload((uint32_t)mono.domain_get_id(domain));
}

static void on_method_free(MonoProfiler *profiler UNUSED, MonoMethod *method)
{
    epoch_forget(TABLE_METHODS, method);
}

bool mono_listen_to_loader(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, thread_started, on_thread_started) &&
           MONO_LISTEN(handle, thread_name, on_thread_name) &&
           MONO_LISTEN(handle, image_loaded, on_image_loaded) &&
           MONO_LISTEN(handle, image_unloading, on_image_unloading) &&
           MONO_LISTEN(handle, domain_loaded, on_domain_loaded) &&
           MONO_LISTEN(handle, domain_name, on_domain_name) &&
           MONO_LISTEN(handle, domain_unloading, on_domain_unloading) &&
           MONO_LISTEN(handle, method_free, on_method_free);
}
