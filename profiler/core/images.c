#include "profiler/core/images.h"

#include "profiler/base/id_map.h"

#include <stdlib.h>

enum {
    BUCKET_COUNT = 64,
    SYMBOL_PATH_LIMIT = 1000 /* so that the longest definition fits a small buffer */
};

static struct kept_image *buckets[BUCKET_COUNT];

uint64_t image_key(const struct image_info *image)
{
    const char *texts[] = {image->name, image->path, image->mvid};
    uint64_t key = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        key = id_map_hash_text(key, texts[i]);
    return key ? key : 1;
}

static struct kept_image **bucket_of(uint64_t key)
{
    return &buckets[(key >> 32) % BUCKET_COUNT];
}

/* A path that is too long loses its start, as the decoder looks for a symbol file by its name. */
static const char *end_of_path(const char *path)
{
    size_t length = path ? strlen(path) : 0;
    return length > SYMBOL_PATH_LIMIT ? path + length - SYMBOL_PATH_LIMIT : path;
}

void images_add(const struct image_info *image, struct image_memory memory,
                const struct image_identity *identity)
{
    uint64_t key = image_key(image);
    struct kept_image kept = {*image, *identity, memory, key, *bucket_of(key)};
    kept.identity.codeview.path = end_of_path(identity->codeview.path);
    kept.identity.perf_map.path = end_of_path(identity->perf_map.path);
    const char **texts[] = {&kept.info.name, &kept.info.path, &kept.info.mvid,
                            &kept.identity.codeview.path, &kept.identity.perf_map.path};
    size_t size = sizeof kept;
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        size += *texts[i] ? strlen(*texts[i]) + 1 : 0;
    struct kept_image *copy = malloc(size);
    if (!copy)
        return;
    char *room = (char *)(copy + 1);
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
        const char *text = *texts[i];
        if (text) {
            *texts[i] = room;
            room = stpcpy(room, text) + 1;
        }
    }
    *copy = kept;
    *bucket_of(key) = copy;
}

static struct kept_image **link_to(uint64_t key, const void *address)
{
    struct kept_image **link = bucket_of(key);
    while (*link && ((*link)->key != key || (address && (*link)->memory.address != address)))
        link = &(*link)->next;
    return link;
}

void images_remove(uint64_t key, const void *address)
{
    struct kept_image **link = link_to(key, address);
    struct kept_image *image = *link;
    if (image)
        *link = image->next;
    free(image);
}

void images_each(void (*visit)(const struct kept_image *image, void *data), void *data)
{
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        for (const struct kept_image *image = buckets[i]; image; image = image->next)
            visit(image, data);
}

const struct kept_image *images_find(uint64_t key)
{
    return *link_to(key, NULL);
}

const struct kept_image *images_find_code(uintptr_t pc)
{
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        for (const struct kept_image *image = buckets[i]; image; image = image->next)
            if (image->memory.is_mapped &&
                pc - (uintptr_t)image->memory.address < image->memory.size)
                return image;
    return NULL;
}
