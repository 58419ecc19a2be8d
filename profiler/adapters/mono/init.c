#include "profiler/adapters/mono/init.h"

#include "profiler/adapters/mono/earlier_code.h"
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/layouts.h"
#include "profiler/adapters/mono/lines.h"
#include "profiler/adapters/mono/managed_hook.h"
#include "profiler/adapters/mono/managed_lock.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/adapters/mono/shutdown.h"
#include "profiler/base/message.h"
#include "profiler/base/process.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/fault_watch.h"
#include "profiler/sampling/sampler.h"
#include "profiler/session/ending.h"
#include "profiler/session/launch.h"

#include <stdlib.h>
#include <string.h>

static void tell_unserved(unsigned features)
{
    char names[FEATURE_NAMES_SIZE];
    char text[FEATURE_NAMES_SIZE + 128];
    options_spell_features(features & settings.features & ~(unsigned)FEATURE_CONTROL, names);
    snprintf(text, sizeof text,
             "this runtime cannot serve the option '%s', so that is not recorded", names);
    if (!*names)
        return;
    message("%s", text);
    record_lasting_notice(text);
}

static atomic_bool has_initialized;

/* A host may load the module before Mono has its signal handlers. */
static void watch_faults_for_samples(void)
{
    if (has_initialized && (settings.features & (FEATURE_SAMPLE | FEATURE_WALL_SAMPLE)))
        fault_watch_start(NULL);
}

static void on_initialized(MonoProfiler *profiler UNUSED)
{
    has_initialized = true;
    watch_faults_for_samples();
    mono_layouts_start();
    runtime_has_started(&mono_runtime);
    mono_expect_shutdown();
    mono_start_hook();
}

static bool serve_helper_threads(MonoProfilerHandle handle)
{
    sampler_name_collector_threads("SGen worker");
    return mono_listen_to_shutdown(handle) &&
           MONO_LISTEN(handle, runtime_initialized, on_initialized);
}

static bool chooses_aot_mode(const char *arguments)
{
    return arguments && (strstr(arguments, "--full-aot") || strstr(arguments, "--hybrid-aot") ||
                         strstr(arguments, "--llvmonly"));
}

/* Mono aborts if the mode is chosen twice, and does not tell whether it has been. So it is safe
 * only in Mono's own executable, whose arguments we can see. Mono 5 ignores the choice. */
static bool can_choose_aot_mode(void)
{
    static const char *const drivers[] = {"mono", "mono-sgen", "mono-boehm"};
    char *executable = realpath("/proc/self/exe", NULL);
    const char *command = process_command()->whole;
    bool is_driver = false;
    for (size_t i = 0; executable && i < ARRAY_LENGTH(drivers); i++)
        is_driver |= strcmp(basename(executable), drivers[i]) == 0;
    bool is_free = is_driver && command && !chooses_aot_mode(command) &&
                   !chooses_aot_mode(getenv("MONO_ENV_OPTIONS"));
    free(executable);
    return is_free && mono.jit_set_aot_mode;
}

/* The hooks of `calls` and `waits`, and the frame pointers that perf follows, are only in code from
 * the JIT. */
static void adjust_compiler(void)
{
    if ((settings.features & (FEATURE_CALLS | FEATURE_WAITS | FEATURE_JITDUMP)) &&
        can_choose_aot_mode())
        mono.jit_set_aot_mode(MONO_AOT_MODE_NONE);
    else if (settings.features & FEATURE_WAITS)
        record_limit((struct notice_scope){.with = FEATURE_WAITS},
                     "precompiled code cannot be turned off in this host, so waits are missing if "
                     "its core library is precompiled");
    if ((settings.features & FEATURE_JITDUMP) && mono.jit_parse_options)
        mono.jit_parse_options(1, (char *[]){(char[]){"--disable_omit_fp"}});
    if ((settings.features & FEATURE_LINES) && !mono_lines_enable())
        tell_unserved(FEATURE_LINES);
}

static struct {
    MonoProfilerHandle handle; /* null unless the runtime reports threads and code */
    bool has_helper_threads;
    unsigned listened_features;
} hooks;

static void listen_for_settings(bool is_late)
{
    for (size_t i = 0; hooks.handle && i < ARRAY_LENGTH(mono_listeners); i++) {
        const struct mono_listener *listener = &mono_listeners[i];
        bool is_wanted = settings.features & listener->features & ~hooks.listened_features;
        if (!is_wanted || (is_late && !listener->can_begin_late))
            continue;
        hooks.listened_features |= listener->features;
        if ((listener->needs_helper_threads && !hooks.has_helper_threads) ||
            !listener->listen(hooks.handle))
            tell_unserved(listener->features);
    }
}

static void resume(void)
{
    listen_for_settings(true);
    watch_faults_for_samples();
    mono_tell_of_managed_lock();
}

/* The hook for allocations is either the exact or the sampling one, as at launch. Likewise, only
 * the methods that were wanted then have hooks. */
static unsigned later_features(const struct options *options UNUSED)
{
    const unsigned chosen_at_launch = ALLOC_FEATURES | FEATURE_CALLS | FEATURE_WAITS;
    unsigned features = launch.features | FEATURE_GC | FEATURE_JIT | FEATURE_SAMPLE |
                        FEATURE_WALL_SAMPLE | (hooks.listened_features & ~chosen_at_launch);
    for (size_t i = 0; i < ARRAY_LENGTH(mono_listeners); i++)
        if (mono_listeners[i].can_begin_late)
            features |= mono_listeners[i].features;
    return features;
}

static void listen_to_runtime(void)
{
    ending_watch((struct ending_runtime){(const void *)mono.profiler_create, false,
                                         mono_has_unhandled_exception});
    MonoProfilerHandle handle = mono.profiler_create(NULL);
    if (!mono_listen_to_loader(handle) || !mono_listen_to_compiler(handle)) {
        message("this runtime does not report threads, code and unloading, so nothing is recorded");
        return;
    }
    if (!mono_listen_to_collector(handle))
        tell_unserved(FEATURE_GC);
    hooks.handle = handle;
    hooks.has_helper_threads = serve_helper_threads(handle);
    listen_for_settings(false);
    adjust_compiler();
    mono_watch_for_managed_lock(handle);
}

const char *mono_options_in(const char *description)
{
    const char *colon = description ? strchr(description, ':') : NULL;
    return colon ? colon + 1 : "";
}

static bool is_listening; /* Mono calls the entry point once for each time the profiler is named */

bool mono_may_start(const char *description, const void *caller)
{
    if (is_listening) {
        message("the profiler is named twice; the first options hold, not '%s'", description);
        return false;
    }
    const char *missing = mono_api_load(caller);
    if (missing)
        message("this runtime has no %s, so the program runs unprofiled; use Mono 5.14 or later",
                missing);
    return !missing && !(mono.jit_aot_compiling && mono.jit_aot_compiling());
}

static const char *runtime_name(void)
{
    static char name[128];
    char *version = mono.get_runtime_build_info ? mono.get_runtime_build_info() : NULL;
    snprintf(name, sizeof name, "Mono %.*s", version ? (int)strcspn(version, " ") : 0,
             version ? version : "");
    mono.free(version);
    return name;
}

static void start(const char *options_text)
{
    static struct adapter adapter = {.later_features = later_features, .resume = resume};
    adapter.runtime_name = runtime_name();
    mono_find_earlier_chunks();
    is_listening = launch_runtime(&adapter, options_text);
    if (is_listening)
        listen_to_runtime();
}

bool mono_start_as_requested(struct start_request request)
{
    static struct adapter adapter; /* which allows no later recordings */
    bool has_joined;
    request.runtime_name = adapter.runtime_name = runtime_name();
    mono_find_earlier_chunks();
    is_listening = launch_runtime_as_requested(&adapter, &request, &has_joined);
    if (is_listening)
        listen_to_runtime();
    return is_listening && !has_joined;
}

EXPORTED void mono_profiler_init_logprof(const char *description);

void mono_profiler_init_logprof(const char *description)
{
    if (mono_may_start(description, __builtin_return_address(0)))
        start(mono_options_in(description));
}
