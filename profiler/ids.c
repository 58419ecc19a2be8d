#include "profiler/ids.h"

#include "profiler/heap/origins.h"
#include "profiler/log/archive.h"

_Static_assert(ID_MAP_CAPACITY + STACK_CUT < LOG_ID_LIMIT, "an id must fit the format");

/* A table entry in the making. It appears only once its definition is in the shared stream, so no
 * event can use an id that the log does not explain. */
struct entry {
    struct id_map *table;
    uint64_t key;
    uint64_t value; /* set if there is nothing to define */
    uint32_t id;
};

/* Returns true if the caller is to write a definition for ENTRY->id and then publish(). */
static bool prepare(struct entry *entry, struct epoch *epoch, enum epoch_table table, uint64_t key)
{
    *entry = (struct entry){.table = &epoch->tables[table], .key = key};
    entry->value = id_map_get(entry->table, key);
    entry->id = entry->table->count + 1 + (table == TABLE_STACKS ? STACK_CUT : 0);
    return !entry->value && epoch_reserve(epoch, table);
}

static void publish(struct entry *entry, uint32_t detail)
{
    entry->value = id_pair(detail, entry->id);
    id_map_add(entry->table, entry->key, entry->value);
}

#define DEFINE(...) STREAM_WRITE(epoch_shared_stream(), UNTIMED, __VA_ARGS__)

/* Images are known by their content, which cannot go stale as a pointer would. */
static uint64_t image_key(const struct image_info *image)
{
    const char *texts[] = {image->name, image->path, image->mvid};
    uint64_t key = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        for (const char *at = texts[i]; at && *at; at++)
            key = id_map_hash((key ^ key >> 32) + (unsigned char)*at);
    return key ? key : 1;
}

uint32_t image_id(struct epoch *epoch, const struct image_info *image)
{
    if (!image->name)
        return 0;
    struct entry entry;
    if (prepare(&entry, epoch, TABLE_IMAGES, image_key(image)) &&
        DEFINE(image, .id = entry.id, .name = image->name, .path = image->path,
               .mvid = image->mvid))
        publish(&entry, 0);
    return (uint32_t)entry.value;
}

/* Like prepare(), for something in IMAGE, whose id it sets. */
static bool prepare_in_image(struct entry *entry, struct epoch *epoch, enum epoch_table table,
                             uint64_t key, const struct image_info *image, uint32_t *id)
{
    *id = image_id(epoch, image);
    return (*id || !image->name) && prepare(entry, epoch, table, key);
}

uint64_t define_described_method(struct epoch *epoch, uint64_t key, const struct method_info *info)
{
    struct entry entry = {0};
    uint32_t image;
    if (prepare_in_image(&entry, epoch, TABLE_METHODS, key, &info->image, &image) &&
        DEFINE(method, .id = entry.id, .name = info->name, .image = image, .token = info->token,
               .file = info->file, .line = info->line)) {
        publish(&entry, info->hidden);
        archive_method(entry.id, info);
    }
    return entry.value;
}

uint64_t define_described_class(struct epoch *epoch, uint64_t key, const struct class_info *info)
{
    struct entry entry = {0};
    uint32_t image;
    if (prepare_in_image(&entry, epoch, TABLE_CLASSES, key, &info->image, &image) &&
        DEFINE(class, .id = entry.id, .name = info->name, .image = image)) {
        publish(&entry, info->size);
        archive_class(entry.id, info);
    }
    return entry.value;
}

COLD uint64_t define_method(struct thread *thread, const struct runtime *runtime, const void *key)
{
    struct method_info info = {0};
    uint64_t value = 0;
    struct runtime_call call = thread_enter_runtime(thread);
    runtime->describe_method(key, &info);
    if (epoch_lock_own(thread->epoch)) {
        value = define_described_method(thread->epoch, (uintptr_t)key, &info);
        epoch_unlock();
    }
    runtime->release_name(info.name);
    thread_leave_runtime(thread, call);
    return value;
}

COLD uint64_t define_class(struct thread *thread, const struct runtime *runtime, const void *key)
{
    struct class_info info = {0};
    uint64_t value = 0;
    struct runtime_call call = thread_enter_runtime(thread);
    runtime->describe_class(key, &info);
    if (epoch_lock_own(thread->epoch)) {
        value = define_described_class(thread->epoch, (uintptr_t)key, &info);
        epoch_unlock();
    }
    runtime->release_name(info.name);
    thread_leave_runtime(thread, call);
    return value;
}

uint32_t define_line_frame(struct thread *thread, uintptr_t pc, uint32_t method,
                           const struct code_line *line)
{
    if (!epoch_lock_own(thread->epoch))
        return 0;
    struct entry entry;
    if (prepare(&entry, thread->epoch, TABLE_METHODS, pc) &&
        DEFINE(line_frame, .id = entry.id, .method = method, .file = line->file,
               .line = line->line))
        publish(&entry, 0);
    epoch_unlock();
    return (uint32_t)entry.value;
}

uint32_t define_native_frame(struct thread *thread, uintptr_t pc, const struct image_info *library,
                             uintptr_t bias, uintptr_t function, const char *name)
{
    if (!epoch_lock_own(thread->epoch))
        return 0;
    struct entry entry = {0};
    uint32_t image = image_id(thread->epoch, library);
    if (image && prepare(&entry, thread->epoch, TABLE_METHODS, pc) &&
        DEFINE(native_frame, .id = entry.id, .library = image, .address = pc - bias,
               .function = function - bias, .name = name))
        publish(&entry, 0);
    epoch_unlock();
    return (uint32_t)entry.value;
}

uint64_t define_stack_in(struct epoch *epoch, uint32_t parent, uint32_t frame)
{
    struct entry entry;
    if (prepare(&entry, epoch, TABLE_STACKS, id_pair(parent, frame)) &&
        DEFINE(stack, .id = entry.id, .parent_distance = entry.id - parent, .frame = frame)) {
        publish(&entry, 0);
        archive_stack(entry.id, entry.key);
    }
    return entry.value;
}

COLD uint64_t define_stack(struct thread *thread, uint32_t parent, uint32_t frame)
{
    if (!epoch_lock_own(thread->epoch))
        return 0;
    uint64_t value = define_stack_in(thread->epoch, parent, frame);
    epoch_unlock();
    return value;
}

COLD uint64_t define_site(struct thread *thread, struct known class, uint32_t stack)
{
    if (!epoch_lock_own(thread->epoch))
        return 0;
    struct entry entry;
    if (prepare(&entry, thread->epoch, TABLE_SITES, id_pair(class.id, stack)) &&
        DEFINE(site, .id = entry.id, .class = class.id, .stack = stack, .size = class.detail,
               .origin = origins_are_followed() ? thread->epoch->earlier_sites + entry.id : 0))
        publish(&entry, 0);
    epoch_unlock();
    return entry.value;
}
