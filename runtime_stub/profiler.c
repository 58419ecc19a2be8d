#include "runtime_stub/profiler.h"

#include "format/launch/module_folder.h"

#include <dlfcn.h>
#include <string.h>

struct profiler profiler;

/* Like Mono, it looks near the executable first and then asks the dynamic linker. */
gboolean profiler_load(const char *description, GError **error)
{
    g_autofree char *name = g_strndup(description, strcspn(description, ":"));
    g_autofree char *file = g_strdup_printf("libmono-profiler-%s.so", name);
    g_autofree char *symbol = g_strconcat("mono_profiler_init_", name, NULL);

    char path[PATH_MAX];
    void *module = dlopen(find_in_module_folder(file, path) ? path : file, RTLD_NOW | RTLD_GLOBAL);
    void (*init)(const char *) = module ? dlsym(module, symbol) : NULL;
    if (!init) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                    "cannot load the profiler '%s': %s; check the name and LD_LIBRARY_PATH", name,
                    dlerror());
        return FALSE;
    }
#define FIND_EXTENSION(function) profiler.function = dlsym(module, "logprof_" #function);
    STUB_EXTENSIONS(FIND_EXTENSION)
    init(description);
    return TRUE;
}
