#include "profiler/adapters/mono/api.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

struct mono_api mono;

static const struct {
    const char *symbol;
    size_t offset;
    bool required;
} functions[] = {
#define REQUIRED(name) {"mono_" #name, offsetof(struct mono_api, name), true},
#define OPTIONAL(name) {"mono_" #name, offsetof(struct mono_api, name), false},
#define SETTER(name) \
    {"mono_profiler_set_" #name "_callback", offsetof(struct mono_api, set_##name), false},
    MONO_REQUIRED_FUNCTIONS(REQUIRED) MONO_OPTIONAL_FUNCTIONS(OPTIONAL)
        MONO_HEAP_FUNCTIONS(OPTIONAL) MONO_COUNTER_FUNCTIONS(OPTIONAL)
            MONO_MESSAGE_FUNCTIONS(OPTIONAL) MONO_HOOK_FUNCTIONS(OPTIONAL)
                MONO_THREAD_STATE_FUNCTIONS(OPTIONAL) MONO_STOCK_FUNCTIONS(OPTIONAL)
                    MONO_CALLBACKS(SETTER)};

/* A host that opened Mono with RTLD_LOCAL hides it from the default scope. */
static void *find_runtime(const void *caller)
{
    Dl_info info;
    void *library = dladdr(caller, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library && dlsym(library, "mono_profiler_create") ? library : RTLD_DEFAULT;
}

const char *mono_api_load(const void *caller)
{
    void *runtime = find_runtime(caller);
    const char *missing = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(functions); i++) {
        void *address = dlsym(runtime, functions[i].symbol);
        memcpy((char *)&mono + functions[i].offset, &address, sizeof address);
        if (!address && functions[i].required)
            missing = functions[i].symbol;
    }
    dlerror(); /* the host must not find our failed look-ups there */
    return missing;
}
