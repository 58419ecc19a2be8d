/* Threads, images and domains. These are always recorded. */
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/core/thread_registry.h"
#include "profiler/events/events.h"

static void on_thread_started(MonoProfiler *profiler UNUSED, uintptr_t thread UNUSED)
{
    mono_note_small_id();
    record_thread_start();
}

/* Mono itself names the main thread, once it has started up. */
static void on_thread_name(MonoProfiler *profiler UNUSED, uintptr_t thread, const char *name)
{
    static atomic_flag has_named_main = ATOMIC_FLAG_INIT;
    if (name && pthread_equal((pthread_t)thread, pthread_self()) && strcmp(name, "Main") == 0 &&
        !atomic_flag_test_and_set(&has_named_main))
        threads_note_program_start(name);
    else
        threads_rename_by_handle((pthread_t)thread, name);
}

/* The public API reaches an image's sections, but not the headers that lead to its debug directory.
 * This is how MonoImage begins in Mono 5 and 6. */
struct image_start {
    int references;
    const void *storage;
    const void *raw_data;
    uint32_t raw_data_size;
};

/* The structure is believed only if it spans something that the API says is in the file. */
static struct image_memory find_memory(MonoImage *image)
{
    enum {
        FIRST_SECTION_RVA = 0x2000
    };
    if (!mono.image_is_dynamic || mono.image_is_dynamic(image))
        return (struct image_memory){0};
    const char *inside = mono.image_get_name(image);
    if (!inside && mono.image_rva_map)
        inside = mono.image_rva_map(image, FIRST_SECTION_RVA);
    struct image_start start;
    memcpy(&start, image, sizeof start);
    return inside && (uintptr_t)inside - (uintptr_t)start.raw_data < start.raw_data_size
               ? (struct image_memory){start.raw_data, start.raw_data_size, false}
               : (struct image_memory){0};
}

static void on_image_loaded(MonoProfiler *profiler UNUSED, MonoImage *image)
{
    struct image_info info = mono_describe_image(image);
    record_image_load(&info, find_memory(image));
}

static void on_image_unloading(MonoProfiler *profiler UNUSED, MonoImage *image)
{
    struct image_info info = mono_describe_image(image);
    record_image_unload(&info, NULL);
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
