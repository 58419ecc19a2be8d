/* All of compat/libmono-profiler-log.so. LD_PRELOAD puts it into every child process, so it brings
 * in no library until Mono calls it: libunwind's symbols would take over from those of libgcc. */
#include "profiler/adapters/mono_log/entry.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODULE "libmono-profiler-logprof.so"

EXPORTED void mono_profiler_init_log(const char *description);

/* A copy of this file that lies elsewhere leaves the search to the dynamic linker. */
static void *open_module(void)
{
    Dl_info self;
    char *own_path = dladdr(MODULE, &self) ? realpath(self.dli_fname, NULL) : NULL;
    char *path;
    void *module = NULL;
    if (own_path &&
        asprintf(&path, "%.*s../" MODULE, (int)(basename(own_path) - own_path), own_path) >= 0) {
        module = dlopen(path, RTLD_NOW);
        free(path);
    }
    free(own_path);
    return module ? module : dlopen(MODULE, RTLD_NOW);
}

void mono_profiler_init_log(const char *description)
{
    void *module = open_module();
    void *address = module ? dlsym(module, "logprof_stand_in_for_stock") : NULL;
    __typeof__(logprof_stand_in_for_stock) *entry;
    memcpy(&entry, &address, sizeof entry);
    if (entry)
        entry(description, __builtin_return_address(0));
    else
        fprintf(stderr,
                "logprof: %s. The program runs unprofiled; link to compat/libmono-profiler-log.so "
                "instead of copying it\n",
                dlerror());
}
