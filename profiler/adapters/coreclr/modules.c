#include "profiler/adapters/coreclr/modules.h"

#include "profiler/adapters/coreclr/text.h"
#include "profiler/core/tracking.h"
#include "profiler/events/events.h"
#include "profiler/sampling/sampler.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct module {
    clr_id id;
    char *name;
    char *path;
    char mvid[GUID_TEXT_SIZE];
    struct image_memory memory;
    const struct module *next_precompiled;
};

/* The lock's holder never calls the runtime. */
static struct {
    pthread_mutex_t lock;
    void *by_id; /* a tsearch() tree */
    _Atomic(const struct module *) precompiled;
    _Atomic(clr_id) core_library; /* the first module to be loaded */
    _Atomic(clr_id) program;      /* the second module to be loaded */
} modules = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct image_info image_of(const struct module *module)
{
    return (struct image_info){module->name, module->path, module->mvid};
}

static struct module *find(clr_id id)
{
    if (!lock_if_tracking(&modules.lock))
        return NULL;
    struct module **node = tfind(&id, &modules.by_id, clr_compare_ids);
    struct module *module = node ? *node : NULL;
    pthread_mutex_unlock(&modules.lock);
    return module;
}

struct image_info module_image(clr_id module)
{
    const struct module *found = find(module);
    return found ? image_of(found) : (struct image_info){0};
}

bool module_open_headers(clr_id module, struct pe_image *image)
{
    const struct module *found = find(module);
    return found && pe_open(image, (struct span){found->memory.address, found->memory.size},
                            found->memory.is_mapped ? PE_MAPPED : PE_FLAT);
}

clr_id module_of_core_library(void)
{
    return modules.core_library;
}

clr_id module_of_program(void)
{
    return modules.program;
}

bool module_find_precompiled(uintptr_t pc, struct address_range *image)
{
    for (const struct module *module = modules.precompiled; module;
         module = module->next_precompiled) {
        uintptr_t start = (uintptr_t)module->memory.address;
        *image = (struct address_range){start, start + module->memory.size};
        if (image->start <= pc && pc < image->end)
            return true;
    }
    return false;
}

static void free_module(struct module *module)
{
    free(module->name);
    free(module->path);
    free(module);
}

static bool describe(struct module *module, clr_id assembly, uint32_t *flags)
{
    char16_t *wide = calloc(PATH_MAX, sizeof *wide);
    const uint8_t *base = NULL;
    uint32_t length;
    clr_id domain = NULL;
    if (wide && CLR(GetAssemblyInfo, assembly, PATH_MAX, &length, wide, &domain, NULL))
        module->name = text_from_wide(wide, PATH_MAX);
    if (wide && CLR(GetModuleInfo2, module->id, &base, PATH_MAX, &length, wide, NULL, flags))
        module->path = text_from_wide(wide, PATH_MAX);
    free(wide);
    module->memory =
        (struct image_memory){.address = base, .is_mapped = base && !(*flags & MODULE_IS_FLAT)};
    if (domain)
        coreclr.domain = domain;
    return module->name && module->path;
}

static bool add(struct module *module, bool is_precompiled)
{
    if (!lock_if_tracking(&modules.lock))
        return false;
    struct module **node = tsearch(module, &modules.by_id, clr_compare_ids);
    bool added = node && *node == module;
    if (added && is_precompiled) {
        module->next_precompiled = modules.precompiled;
        modules.precompiled = module;
    }
    if (!modules.core_library)
        modules.core_library = module->id;
    else if (!modules.program)
        modules.program = module->id;
    pthread_mutex_unlock(&modules.lock);
    return added;
}

uint32_t module_add(clr_id id, clr_id assembly)
{
    struct module *module = calloc(1, sizeof *module);
    if (!module) {
        count_lost_event();
        return 0;
    }
    module->id = id;
    uint32_t flags = 0;
    bool described = describe(module, assembly, &flags);
    struct image_identity identity = read_image_identity(&module->memory);
    memcpy(module->mvid, identity.mvid, sizeof module->mvid);
    struct image_info image = image_of(module);
    if (described)
        record_identified_image_load(&image, module->memory, &identity);
    else
        count_lost_event();
    if (!described ||
        !add(module, (flags & MODULE_IS_PRECOMPILED) && !(flags & MODULE_IS_COLLECTIBLE)))
        free_module(module);
    return flags;
}

void module_remove(clr_id id)
{
    struct module *module = find(id);
    if (!module)
        return;
    struct image_info image = image_of(module);
    sampler_catch_up();
    record_image_unload(&image, module->memory.address);
    /* The list of precompiled modules is read without a lock, so those are never freed. */
    struct address_range range;
    if (module_find_precompiled((uintptr_t)module->memory.address, &range) ||
        !lock_if_tracking(&modules.lock))
        return;
    tdelete(module, &modules.by_id, clr_compare_ids);
    pthread_mutex_unlock(&modules.lock);
    free_module(module);
}
