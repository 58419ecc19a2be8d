#include "profiler/adapters/coreclr/precompiled.h"

#include "profiler/adapters/coreclr/modules.h"
#include "profiler/core/tracking.h"

#include <pthread.h>

enum {
    VERSION_LIMIT = 16 /* of one method's code; the precompiled version is listed first */
};

static pthread_mutex_t sampler_lookup_lock = PTHREAD_MUTEX_INITIALIZER;

/* The calls that would give the size are not allowed from every callback. */
static bool find_start(clr_id function, uintptr_t pc, struct address_range image,
                       struct code_info *code)
{
    uintptr_t starts[VERSION_LIMIT] = {0};
    uint32_t count = 0;
    (void)CLR(GetNativeCodeStartAddresses, function, NULL, VERSION_LIMIT, &count, starts);
    for (uint32_t i = 0; i < count && i < VERSION_LIMIT; i++) {
        if (image.start <= starts[i] && starts[i] <= pc) {
            *code = (struct code_info){.method = function,
                                       .start = (const uint8_t *)starts[i],
                                       .size = image.end - starts[i],
                                       .size_is_a_bound = true,
                                       .is_ryujit = true};
            return true;
        }
    }
    return false;
}

bool precompiled_find(uintptr_t pc, struct code_info *code)
{
    struct address_range image;
    clr_id function;
    return module_find_precompiled(pc, &image) && CLR(GetFunctionFromIP, pc, &function) &&
           find_start(function, pc, image, code);
}

/* Code that is in no library and in no method is one of the runtime's stubs. That counts as found,
 * with a null method. */
bool precompiled_find_for_sampler(const char *path, uintptr_t pc, struct code_info *code)
{
    *code = (struct code_info){0};
    struct address_range image;
    if (path)
        return false;
    if (!module_find_precompiled(pc, &image))
        return true;
    clr_id function;
    pthread_mutex_lock(&sampler_lookup_lock);
    bool found = CLR(GetFunctionFromIP, pc, &function);
    pthread_mutex_unlock(&sampler_lookup_lock);
    return !found || find_start(function, pc, image, code);
}

void precompiled_await_sampler(void)
{
    if (lock_if_tracking(&sampler_lookup_lock))
        pthread_mutex_unlock(&sampler_lookup_lock);
}
