#include "profiler/adapters/coreclr/precompiled.h"

#include "format/pe/pe.h"
#include "profiler/adapters/coreclr/code_versions.h"
#include "profiler/adapters/coreclr/composite_images.h"
#include "profiler/adapters/coreclr/modules.h"
#include "profiler/core/tracking.h"

#include <pthread.h>

static pthread_mutex_t sampler_lookup_lock = PTHREAD_MUTEX_INITIALIZER;

static bool find_image(uintptr_t pc, struct address_range *image)
{
    return module_find_precompiled(pc, image) || composite_images_find(pc, image);
}

/* Returns the start of the method or handler around PC, as the image lists it, or 0. */
static uintptr_t find_in_table(uintptr_t pc, struct address_range image)
{
    struct pe_image headers;
    uint32_t start =
        pe_open(&headers, (struct span){(const uint8_t *)image.start, image.end - image.start},
                PE_MAPPED)
            ? pe_find_function(&headers, (uint32_t)(pc - image.start))
            : 0;
    return start ? image.start + start : 0;
}

/* The runtime may crash when asked about an address in code that has never run. So
 * only what the image lists as code is passed on, and never a guess.
 *
 * The runtime knows the method of a handler, but no start for a stub that calls native code. The
 * calls that would give the size are not allowed from every callback. */
static bool find_in_image(uintptr_t pc, struct address_range image, struct code_info *code)
{
    uintptr_t start = find_in_table(pc, image);
    clr_id function;
    if (!start || !CLR(GetFunctionFromIP, pc, &function))
        return false;
    uintptr_t method_start = code_version_start(function, pc);
    if (method_start >= image.start)
        start = method_start;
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
