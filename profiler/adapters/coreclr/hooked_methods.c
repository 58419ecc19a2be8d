#include "profiler/adapters/coreclr/hooked_methods.h"

#include "profiler/adapters/coreclr/id_tree.h"
#include "profiler/core/epoch.h"
#include "profiler/runtime/metadata_copy.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* The lock is taken before the epoch lock. */
static struct {
    pthread_mutex_t lock;
    void *by_function; /* a tsearch() tree */
} hooked = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The runtime reuses the id of a method that was unloaded, so the name may be a new one. */
const struct hooked_method *hooked_method_add(clr_id function, clr_id module,
                                              const struct method_info *info)
{
    if (!info->name || !lock_if_tracking(&hooked.lock))
        return NULL;
    struct hooked_method *method =
        id_tree_find_or_add(&hooked.by_function, function, sizeof *method);
    if (method && (!method->info || strcmp(method->info->name, info->name) != 0)) {
        free(method->info);
        *method = (struct hooked_method){function, module, method_info_copy(info)};
        epoch_forget(TABLE_METHODS, method);
    }
    pthread_mutex_unlock(&hooked.lock);
    return method;
}

static void forget_if_in_module(const void *node, VISIT order, void *module)
{
    (void)order;
    struct hooked_method *method = *(struct hooked_method *const *)node;
    if (method->module != module)
        return;
    free(method->info);
    method->info = NULL;
}

void hooked_methods_forget_module(clr_id module)
{
    if (!lock_if_tracking(&hooked.lock))
        return;
    twalk_r(hooked.by_function, forget_if_in_module, (void *)module);
    pthread_mutex_unlock(&hooked.lock);
}

static void describe_method(const void *key, struct method_info *info)
{
    const struct method_info *kept = ((const struct hooked_method *)key)->info;
    *info = kept ? *kept : (struct method_info){.name = (char *)"[unnamed method]"};
}

static void keep_name(void *name)
{
    (void)name;
}

const struct runtime hooked_runtime = {.describe_method = describe_method,
                                       .release_name = keep_name};
