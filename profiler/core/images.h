/* The images that are loaded. Their identities are kept here rather than with each method, and are
 * looked up when an epoch first defines the image. All but image_key() need the epoch lock. */
#ifndef PROFILER_CORE_IMAGES_H
#define PROFILER_CORE_IMAGES_H

#include "format/pe/identity.h"
#include "profiler/runtime/runtime.h"

struct kept_image {
    struct image_info info;
    struct image_identity identity;
    struct image_memory memory;
    uint64_t key;
    struct kept_image *next;
};

/* Images are known by their content, which cannot go stale as a pointer would. Never 0. */
uint64_t image_key(const struct image_info *image);

void images_add(const struct image_info *image, struct image_memory memory,
                const struct image_identity *identity);

/* Removes the load at ADDRESS or, if that is null, the latest. */
void images_remove(uint64_t key, const void *address);

void images_each(void (*visit)(const struct kept_image *image, void *data), void *data);
const struct kept_image *images_find(uint64_t key);
const struct kept_image *images_find_code(uintptr_t pc);

#endif
