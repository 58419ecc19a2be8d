/* A Mono module, --profile=late, that holds up the report of a compilation to the modules that were
 * loaded before it. See tests/programs/EarlyCall.cs. */
#include <mono/metadata/loader.h>
#include <mono/metadata/profiler.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void on_done(MonoProfiler *profiler, MonoMethod *method, MonoJitInfo *code)
{
    (void)profiler;
    (void)code;
    if (strcmp(mono_method_get_name(method), "WrapEarly") != 0 || mkdir("compiled", 0700) != 0)
        return;
    while (access("called", F_OK) != 0)
        usleep(1000);
}

__attribute__((visibility("default"))) void mono_profiler_init_late(const char *description);

void mono_profiler_init_late(const char *description)
{
    (void)description;
    mono_profiler_set_jit_done_callback(mono_profiler_create(NULL), on_done);
}
