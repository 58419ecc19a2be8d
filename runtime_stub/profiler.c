#include "runtime_stub/profiler.h"

#include "paths.h"

#include <dlfcn.h>
#include <string.h>

struct profiler profiler;

/* Like Mono, it looks near the executable first and then asks the dynamic linker. */
static char *find_module(const char *file)
{
    static const char *const beside_program[] = {MODULE_FOLDER_IN_BUILD, MODULE_FOLDER_FROM_BINDIR};
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *home = g_path_get_dirname(program ? program : "");
    for (gsize i = 0; i < G_N_ELEMENTS(beside_program); i++) {
        g_autofree char *path = g_build_filename(home, beside_program[i], file, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return g_strdup(file);
}

gboolean profiler_load(const char *description, GError **error)
{
    g_autofree char *name = g_strndup(description, strcspn(description, ":"));
    g_autofree char *file = g_strdup_printf("libmono-profiler-%s.so", name);
    g_autofree char *path = find_module(file);
    g_autofree char *symbol = g_strconcat("mono_profiler_init_", name, NULL);

    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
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
