#include "profiler/events/events.h"

#include "format/pe/pe.h"
#include "profiler/core/ids.h"
#include "profiler/core/images.h"

struct image_identity read_image_identity(struct image_memory *memory)
{
    struct pe_image image;
    struct span bytes = {memory->address, memory->size ? memory->size : PE_SIZE_UNKNOWN};
    if (!pe_open(&image, bytes, memory->is_mapped ? PE_MAPPED : PE_FLAT))
        return (struct image_identity){0};
    memory->size = image.all.size;
    return pe_identity(&image);
}

void record_image_load(const struct image_info *image, struct image_memory memory)
{
    struct image_identity identity = read_image_identity(&memory);
    record_identified_image_load(image, memory, &identity);
}

static bool write_image_load(struct epoch *epoch, const struct image_info *image,
                             struct image_memory memory)
{
    uint32_t id = image_id(epoch, image);
    return id && STREAM_WRITE(epoch_shared_stream(), clock_ticks(), image_load, .image = id,
                              .address = (uintptr_t)memory.address, .size = memory.size,
                              .mapped = memory.is_mapped);
}

void record_identified_image_load(const struct image_info *image, struct image_memory memory,
                                  const struct image_identity *identity)
{
    uint64_t key = image_key(image);
    if (!epoch_lock_any_time())
        return;
    /* If one of its methods came first, that has defined the image without an identity. */
    const struct epoch *epoch = epoch_current();
    if (epoch && !images_find(key) && id_map_get(&epoch->tables[TABLE_IMAGES], key))
        epoch_advance();
    images_add(image, memory, identity);
    struct epoch *latest = epoch_current();
    epoch_unlock_after(!latest || write_image_load(latest, image, memory));
}

static void restate_image(const struct kept_image *image, void *unused UNUSED)
{
    struct epoch *epoch = epoch_current();
    if (epoch && !write_image_load(epoch, &image->info, image->memory))
        count_lost_event();
}

void restate_images(void)
{
    images_each(restate_image, NULL);
}

void record_image_unload(const struct image_info *image, const void *address)
{
    if (!epoch_lock_any_time())
        return;
    struct epoch *epoch = epoch_current();
    uint32_t id = epoch ? image_id(epoch, image) : 0;
    images_remove(image_key(image), address);
    epoch_unlock_after(!epoch || (id && STREAM_WRITE(epoch_shared_stream(), clock_ticks(),
                                                     image_unload, .image = id)));
    epoch_forget_all();
}

void record_assembly_load(const struct image_info *image, const char *name)
{
    struct epoch *epoch = epoch_lock();
    if (!epoch)
        return;
    uint32_t id = image_id(epoch, image);
    epoch_unlock_after(id && STREAM_WRITE(epoch_shared_stream(), clock_ticks(), assembly_load,
                                          .image = id, .name = name));
}
