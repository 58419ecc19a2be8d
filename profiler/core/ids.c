#include "profiler/core/ids.h"

#include "profiler/core/archive.h"
#include "profiler/core/images.h"
#include "profiler/options/settings.h"

enum {
    FIRST_CHAIN = LOG_ID_LIMIT / 2
};
_Static_assert(ID_MAP_CAPACITY + STACK_CUT < FIRST_CHAIN, "ids and chains must fit the format");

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
    entry->id = entry->table->count + 1;
    if (table == TABLE_STACKS)
        entry->id += STACK_CUT - epoch->chain_stacks;
    return !entry->value && epoch_reserve(epoch, table);
}

/* DETAIL goes into the high half of the table's word; see struct method_ref and struct class_ref.
 */
static void publish(struct entry *entry, uint32_t detail)
{
    entry->value = id_pair(detail, entry->id);
    id_map_add(entry->table, entry->key, entry->value);
}

#define DEFINE(...) STREAM_WRITE(epoch_shared_stream(), UNTIMED, __VA_ARGS__)

static COLD bool define_image(uint32_t id, uint64_t key, const struct image_info *image)
{
    static const struct image_identity none;
    const struct kept_image *kept = images_find(key);
    const struct image_identity *identity = kept ? &kept->identity : &none;
    const struct codeview_entry *pdb = &identity->codeview;
    const struct perf_map_entry *map = &identity->perf_map;
    return DEFINE(image, .id = id, .name = image->name, .path = image->path,
                  .mvid = image->mvid && *image->mvid ? image->mvid : identity->mvid,
                  .timestamp = identity->timestamp, .image_size = identity->image_size,
                  .pdb_format = pdb->format, .pdb_guid = pdb->guid, .pdb_age = pdb->age,
                  .pdb_stamp = pdb->stamp, .pdb_path = pdb->path, .map_signature = map->signature,
                  .map_version = map->version, .map_path = map->path, .version = identity->version);
}

uint32_t image_id(struct epoch *epoch, const struct image_info *image)
{
    if (!image->name)
        return 0;
    struct entry entry;
    if (prepare(&entry, epoch, TABLE_IMAGES, image_key(image)) &&
        define_image(entry.id, entry.key, image))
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
               .file = info->file, .line = info->line, .result = info->result)) {
        publish(&entry, info->call_name << 1 | info->hidden);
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

/* The high bits keep these apart from the addresses that are the table's other keys. */
static uint64_t line_frame_key(uint32_t method, uint32_t il_offset, const struct code_line *line)
{
    return il_offset != NO_IL_OFFSET ? UINT64_C(2) << 61 | id_pair(method, il_offset)
                                     : UINT64_C(3) << 61 | id_pair(method, line->offset);
}

uint32_t define_line_frame_in(struct epoch *epoch, uint32_t method, uint32_t il_offset,
                              const struct code_line *line)
{
    struct entry entry;
    if (prepare(&entry, epoch, TABLE_METHODS, line_frame_key(method, il_offset, line)) &&
        DEFINE(line_frame, .id = entry.id, .method = method, .file = line ? line->file : NULL,
               .line = line ? line->line : 0,
               .il_offset = il_offset != NO_IL_OFFSET ? (uint64_t)il_offset + 1 : 0)) {
        publish(&entry, 0);
        archive_line_frame(entry.id, id_pair(method, il_offset));
    }
    return (uint32_t)entry.value;
}

uint32_t line_frame_id(struct thread *thread, uint32_t method, uint32_t il_offset,
                       const struct code_line *line)
{
    if (!method || (il_offset == NO_IL_OFFSET && !line))
        return method;
    if (!epoch_lock_own(thread->epoch))
        return 0;
    uint32_t frame = define_line_frame_in(thread->epoch, method, il_offset, line);
    epoch_unlock();
    return frame;
}

static uint32_t define_native_frame_in(struct epoch *epoch, uintptr_t pc,
                                       const struct image_info *library, uintptr_t bias,
                                       uintptr_t function, const char *name)
{
    struct entry entry = {0};
    uint32_t image = image_id(epoch, library);
    if (image && prepare(&entry, epoch, TABLE_METHODS, pc) &&
        DEFINE(native_frame, .id = entry.id, .library = image, .address = pc - bias,
               .function = function - bias, .name = name))
        publish(&entry, 0);
    return (uint32_t)entry.value;
}

uint32_t define_native_frame(struct thread *thread, uintptr_t pc, const struct image_info *library,
                             uintptr_t bias, uintptr_t function, const char *name)
{
    if (!epoch_lock_own(thread->epoch))
        return 0;
    uint32_t frame = define_native_frame_in(thread->epoch, pc, library, bias, function, name);
    epoch_unlock();
    return frame;
}

bool define_image_frame(struct thread *thread, uintptr_t pc, uint32_t *frame)
{
    *frame = 0;
    struct epoch *epoch = epoch_lock();
    if (!epoch)
        return false;
    const struct kept_image *image = images_find_code(pc);
    if (image && epoch == thread->epoch)
        *frame = define_native_frame_in(epoch, pc, &image->info, (uintptr_t)image->memory.address,
                                        pc, NULL);
    epoch_unlock();
    return image != NULL;
}

uint64_t define_stack_in(struct epoch *epoch, uint32_t parent, uint32_t frame)
{
    struct entry entry;
    if (prepare(&entry, epoch, TABLE_STACKS, id_pair(parent, frame)) &&
        DEFINE(stack, .id = entry.id, .parent_distance = entry.id - parent, .frame = frame)) {
        publish(&entry, 0);
        if (!epoch->first_callees[parent])
            epoch->first_callees[parent] = id_pair(frame, entry.id);
        archive_stack(entry.id, entry.key);
    }
    return entry.value;
}

uint32_t chain_id(struct thread *thread, uint32_t outer, uint32_t inner)
{
    struct epoch *epoch = thread->epoch;
    if (!outer || !inner || !epoch_lock_own(epoch))
        return 0;
    struct entry entry;
    if (prepare(&entry, epoch, TABLE_CHAINS, id_pair(outer, inner)) &&
        epoch_reserve(epoch, TABLE_CHAIN_PARTS)) {
        entry.id += FIRST_CHAIN;
        id_map_add(&epoch->tables[TABLE_CHAIN_PARTS], entry.id, entry.key);
        publish(&entry, 0);
    }
    epoch_unlock();
    return (uint32_t)entry.value;
}

static uint64_t define_chain_stack(struct epoch *epoch, uint32_t parent, uint32_t chain)
{
    bool is_first_callee = !epoch->first_callees[parent];
    uint32_t stack = parent;
    uint32_t rest = chain;
    while (stack && rest >= FIRST_CHAIN) {
        uint64_t parts = id_map_get(&epoch->tables[TABLE_CHAIN_PARTS], rest);
        stack = (uint32_t)define_stack_in(epoch, stack, (uint32_t)(parts >> 32));
        rest = (uint32_t)parts;
    }
    stack = stack ? (uint32_t)define_stack_in(epoch, stack, rest) : 0;
    struct entry entry = {0};
    if (stack && prepare(&entry, epoch, TABLE_STACKS, id_pair(parent, chain))) {
        entry.id = stack;
        publish(&entry, 0);
        epoch->chain_stacks++;
        if (is_first_callee)
            epoch->first_callees[parent] = id_pair(chain, stack);
    }
    return entry.value;
}

COLD uint64_t define_stack(struct thread *thread, uint32_t parent, uint32_t frame)
{
    if (!epoch_lock_own(thread->epoch))
        return 0;
    uint64_t value = frame < FIRST_CHAIN ? define_stack_in(thread->epoch, parent, frame)
                                         : define_chain_stack(thread->epoch, parent, frame);
    epoch_unlock();
    return value;
}

COLD uint64_t define_site(struct thread *thread, struct class_ref class, uint32_t stack)
{
    if (!epoch_lock_own(thread->epoch))
        return 0;
    struct entry entry;
    if (prepare(&entry, thread->epoch, TABLE_SITES, id_pair(class.id, stack)) &&
        DEFINE(site, .id = entry.id, .class = class.id, .stack = stack, .size = class.size,
               .origin = origins_are_followed() ? thread->epoch->earlier_sites + entry.id : 0))
        publish(&entry, 0);
    epoch_unlock();
    return entry.value;
}
