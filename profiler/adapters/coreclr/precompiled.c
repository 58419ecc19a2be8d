#include "profiler/adapters/coreclr/precompiled.h"

#include "profiler/adapters/coreclr/composite_images.h"
#include "profiler/adapters/coreclr/modules.h"
#include "profiler/core/tracking.h"

#include <pthread.h>

enum {
    VERSION_LIMIT = 16 /* of one method's code; the precompiled version is listed first */
};

static pthread_mutex_t sampler_lookup_lock = PTHREAD_MUTEX_INITIALIZER;

static bool find_image(uintptr_t pc, struct address_range *image)
{
    return module_find_precompiled(pc, image) || composite_images_find(pc, image);
}

static bool is_in_function(uintptr_t pc, clr_id function)
{
    clr_id found;
    return CLR(GetFunctionFromIP, pc, &found) && found == function;
}

static uintptr_t search_start(clr_id function, uintptr_t pc, struct address_range image)
{
    uintptr_t inside = pc;
    size_t distance = 1;
    for (; distance <= inside - image.start && is_in_function(inside - distance, function);
         distance *= 2)
        inside -= distance;
    while ((distance /= 2) > 0)
        if (distance <= inside - image.start && is_in_function(inside - distance, function))
            inside -= distance;
    return inside;
}

/* The runtime lists no code for a method that calls native code, although the image has its stub.
 */
static uintptr_t find_start(clr_id function, uintptr_t pc, struct address_range image)
{
    uintptr_t starts[VERSION_LIMIT] = {0};
    uint32_t count = 0;
    (void)CLR(GetNativeCodeStartAddresses, function, NULL, VERSION_LIMIT, &count, starts);
    for (uint32_t i = 0; i < count && i < VERSION_LIMIT; i++)
        if (image.start <= starts[i] && starts[i] <= pc)
            return starts[i];
    return search_start(function, pc, image);
}

/* The calls that would give the size are not allowed from every callback. */
static bool find_in_image(uintptr_t pc, struct address_range image, struct code_info *code)
{
    clr_id function;
    if (!CLR(GetFunctionFromIP, pc, &function))
        return false;
    uintptr_t start = find_start(function, pc, image);
    *code = (struct code_info){.method = function,
                               .start = (const uint8_t *)start,
                               .size = image.end - start,
                               .size_is_a_bound = true,
                               .is_ryujit = true};
    return true;
}

bool precompiled_find(uintptr_t pc, struct code_info *code)
{
    struct address_range image;
    return find_image(pc, &image) && find_in_image(pc, image, code);
}

/* Code that is in no library and in no method is one of the runtime's stubs. That counts as found,
 * with a null method. */
bool precompiled_find_for_sampler(const char *path, uintptr_t pc, struct code_info *code)
{
    *code = (struct code_info){0};
    struct address_range image;
    if (!path && find_image(pc, &image)) {
        pthread_mutex_lock(&sampler_lookup_lock);
        find_in_image(pc, image, code);
        pthread_mutex_unlock(&sampler_lookup_lock);
    }
    return !path;
}

void precompiled_await_sampler(void)
{
    if (lock_if_tracking(&sampler_lookup_lock))
        pthread_mutex_unlock(&sampler_lookup_lock);
}
