#include "profiler/adapters/mono/layouts.h"

#include "profiler/adapters/mono/fields.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/base/array.h"
#include "profiler/base/id_map.h"
#include "profiler/core/tracking.h"
#include "profiler/heap/schedule.h"

#include <pthread.h>
#include <string.h>

enum {
    LIST_BITS = 13,
    ARRAY_HEADER_SIZE = sizeof(MonoObject) + 2 * sizeof(void *), /* with its bounds and length */
};

/* A thread that holds the lock may be frozen for a shot at any instruction. So a layout is linked
 * when it is finished, and unlinked before it is freed. */
static struct {
    pthread_mutex_t lock;
    _Atomic(struct layout *) lists[1 << LIST_BITS];
    struct layout unknown;
    bool listening;
    bool started;
    MonoVTable **early; /* loaded before the start */
    uint32_t early_count;
    uint32_t early_capacity;
} layouts = {.lock = PTHREAD_MUTEX_INITIALIZER, .unknown.class.name = (char *)"[unknown]"};

static _Atomic(struct layout *) *list_for(uintptr_t key)
{
    return &layouts.lists[id_map_hash(key) >> (64 - LIST_BITS)];
}

/* Odd, and so no vtable's address. */
static uintptr_t thread_static_key(uintptr_t slot)
{
    return 2 * slot + 1;
}

static struct layout *find(uintptr_t key)
{
    struct layout *layout = *list_for(key);
    while (layout && layout->key != key)
        layout = layout->next;
    return layout ? layout : &layouts.unknown;
}

struct layout *mono_layout_of(const void *vtable)
{
    return find((uintptr_t)vtable);
}

const struct layout *mono_layout_of_thread_static(uintptr_t slot)
{
    return find(thread_static_key(slot));
}

static void free_parts(struct layout *layout)
{
    field_list_free(layout->class.fields, layout->class.field_count);
    field_list_free(layout->statics, layout->static_count);
    free(layout->class.name);
    free(layout->class.assembly);
    free(layout->class.mvid);
}

/* Takes over LAYOUT's parts. It hides any older one with its key. */
static void add(struct layout *layout)
{
    struct layout *copy = malloc(sizeof *copy);
    if (!copy || !lock_if_tracking(&layouts.lock)) {
        free_parts(layout);
        free(copy);
        return;
    }
    memcpy(copy, layout, sizeof *copy);
    copy->next = *list_for(copy->key);
    *list_for(copy->key) = copy;
    pthread_mutex_unlock(&layouts.lock);
}

static void add_thread_statics(MonoVTable *vtable, const char *class_name)
{
    struct field_list list = mono_thread_static_fields(vtable);
    for (uint32_t i = 0; i < list.count; i++) {
        struct layout layout = {.key = thread_static_key(list.fields[i].offset),
                                .class.name = strdup(class_name),
                                .statics = calloc(1, sizeof *layout.statics),
                                .domain = mono.vtable_domain(vtable)};
        if (layout.statics) {
            layout.statics[layout.static_count++].name = list.fields[i].name;
            list.fields[i].name = NULL;
        }
        add(&layout);
    }
    field_list_free(list.fields, list.count);
}

/* An array of the pairs whose values the collector keeps for as long as their keys. Their type has
 * the second name in later versions of .NET. */
static bool is_weak_table(const struct class_info *info)
{
    return mono_is_core_library(info->image.name) &&
           (strcmp(info->name, "System.Runtime.CompilerServices.Ephemeron[]") == 0 ||
            strcmp(info->name, "System.Runtime.Ephemeron[]") == 0);
}

static void describe(MonoVTable *vtable)
{
    MonoClass *class = mono.vtable_class(vtable);
    struct class_info info = {0};
    mono_runtime.describe_class(vtable, &info);
    struct field_list fields = mono_instance_fields(class);
    struct field_list statics = mono_static_fields(class);
    bool is_array = mono.class_get_rank(class) > 0;
    add(&(struct layout){
        .key = (uintptr_t)vtable,
        .class = {.name = strdup(info.name),
                  .assembly = strdup(info.image.name),
                  .mvid = info.image.mvid ? strdup(info.image.mvid) : NULL,
                  .size = info.size,
                  .first_element = is_array ? ARRAY_HEADER_SIZE : 0,
                  .element_size = is_array ? (uint32_t)mono.array_element_size(class) : 0,
                  .fields = fields.fields,
                  .field_count = fields.count},
        .is_weak_table = is_weak_table(&info),
        .statics = statics.fields,
        .static_count = statics.count,
        .domain = mono.vtable_domain(vtable),
    });
    add_thread_statics(vtable, info.name);
    mono_runtime.release_name(info.name);
}

static void on_vtable_loaded(MonoProfiler *profiler UNUSED, MonoVTable *vtable)
{
    if (!lock_if_tracking(&layouts.lock))
        return;
    int host_errno = errno;
    bool started = layouts.started;
    MonoVTable **early = started ? NULL
                                 : array_reserve(layouts.early, &layouts.early_capacity,
                                                 layouts.early_count + 1, sizeof *early);
    if (early) {
        layouts.early = early;
        early[layouts.early_count++] = vtable;
    }
    pthread_mutex_unlock(&layouts.lock);
    if (started)
        describe(vtable);
    errno = host_errno;
}

void mono_layouts_start(void)
{
    if (!layouts.listening || !lock_if_tracking(&layouts.lock))
        return;
    layouts.started = true;
    pthread_mutex_unlock(&layouts.lock);
    for (uint32_t i = 0; i < layouts.early_count; i++)
        describe(layouts.early[i]);
    free(layouts.early);
    schedule_open();
}

/* The domain's objects are gone by now, and its vtables are about to go. */
static void on_domain_unloaded(MonoProfiler *profiler UNUSED, MonoDomain *domain)
{
    if (!lock_if_tracking(&layouts.lock))
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(layouts.lists); i++) {
        for (_Atomic(struct layout *) *link = &layouts.lists[i]; *link;) {
            struct layout *layout = *link;
            if (layout->domain != domain) {
                link = &layout->next;
                continue;
            }
            *link = layout->next;
            free_parts(layout);
            free(layout);
        }
    }
    pthread_mutex_unlock(&layouts.lock);
}

bool mono_listen_to_layouts(MonoProfilerHandle handle)
{
    layouts.listening = MONO_LISTEN(handle, domain_unloaded, on_domain_unloaded) &&
                        MONO_LISTEN(handle, vtable_loaded, on_vtable_loaded);
    return layouts.listening;
}
