#include "profiler/message.h"
#include "profiler/mono/listeners.h"
#include "profiler/recorder.h"
#include "profiler/settings.h"

#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

static const struct {
    enum feature feature;
    const char *option;
    bool (*listen)(MonoProfilerHandle handle);
} listeners[] = {
    {FEATURE_GC, "gc", mono_listen_to_collector},
    {FEATURE_ALLOC, "alloc", mono_listen_to_allocations},
    {FEATURE_EXCEPTION, "exception", mono_listen_to_exceptions},
    {FEATURE_MONITOR, "monitor", mono_listen_to_monitors},
    {FEATURE_CALLS, "calls", mono_listen_to_calls},
};

/* Finalizers, a collection and thread exits still come after runtime_shutdown_begin. */
static void on_shutdown_end(MonoProfiler *profiler UNUSED)
{
    recorder_stop();
}

static void listen_to_runtime(void)
{
    MonoProfilerHandle handle = mono.profiler_create(NULL);
    if (!mono_listen_to_loader(handle) || !mono_listen_to_compiler(handle)) {
        message("this runtime does not report threads, code and unloading, so nothing is recorded");
        return;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(listeners); i++)
        if ((settings.features & listeners[i].feature) && !listeners[i].listen(handle))
            message("this runtime cannot serve the option '%s', so that is not recorded",
                    listeners[i].option);
    (void)MONO_LISTEN(handle, runtime_shutdown_end, on_shutdown_end);
}

static enum start_result start(const char *options)
{
    char name[128];
    char *version = mono.get_runtime_build_info ? mono.get_runtime_build_info() : NULL;
    snprintf(name, sizeof name, "Mono %.*s", version ? (int)strcspn(version, " ") : 0,
             version ? version : "");
    mono.free(version);
    return recorder_start(name, options);
}

EXPORTED void mono_profiler_init_logprof(const char *description);

void mono_profiler_init_logprof(const char *description)
{
    static bool listening; /* Mono calls this once for each time the profiler is named */

    const char *missing = listening ? NULL : mono_api_load(__builtin_return_address(0));
    if (missing) {
        message("this runtime has no %s, so the program runs unprofiled; use Mono 5.14 or later",
                missing);
        return;
    }
    if (mono.jit_aot_compiling && mono.jit_aot_compiling())
        return;

    const char *colon = description ? strchr(description, ':') : NULL;
    switch (start(colon ? colon + 1 : "")) {
    case START_BAD_OPTIONS:
        exit(EXIT_USAGE);
    case START_HELP:
        exit(EXIT_SUCCESS);
    case START_FAILED:
        break;
    case START_OK:
        if (listening)
            recorder_stop();
        else
            listen_to_runtime();
        listening = true;
        break;
    }
}
