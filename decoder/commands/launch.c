#include "decoder/commands/launch.h"

#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "format/launch/coreclr_launch.h"
#include "format/launch/module_folder.h"
#include "format/launch/record_list.h"

#include <string.h>

#define MODULE_FILE "libmono-profiler-logprof.so"

/* The folder holds the module alone, so putting it on the library path changes nothing else. */
static char *find_module_folder(GError **error)
{
    char path[PATH_MAX];
    gboolean is_there = find_in_module_folder(MODULE_FILE, path);
    g_autofree char *module = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(module);
    if (is_there)
        return g_steal_pointer(&folder);
    (void)FAIL(error, "%s is not in %s; %s", MODULE_FILE, folder,
               WITH_RECORDER ? "install logprof again"
                             : "this logprof only reads logs. To record, build it without "
                               "--disable-recorder");
    return NULL;
}

static char **prepend(char **environment, const char *name, const char *value,
                      const char *separator)
{
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *joined = g_strjoin(separator, value, old && *old ? old : NULL, NULL);
    return g_environ_setenv(environment, name, joined, TRUE);
}

static char **prepare_mono(char **environment, const char *folder, const char *options)
{
    /* Mono splits the variable at spaces, and takes quotes and backslashes out. */
    g_autoptr(GString) flag = g_string_new("--profile=logprof:");
    for (const char *at = options; *at; at++) {
        if (g_ascii_isspace(*at) || strchr("\\\"'", *at))
            g_string_append_c(flag, '\\');
        g_string_append_c(flag, *at);
    }
    environment = prepend(environment, "MONO_ENV_OPTIONS", flag->str, " ");
    return prepend(environment, "LD_LIBRARY_PATH", folder, ":");
}

/* Whoever turned diagnostics off meant it, so that is not overruled. */
static void warn_if_profilers_are_off(char **environment)
{
    static const char *const names[] = {
        "DOTNET_EnableDiagnostics", "DOTNET_EnableDiagnostics_Profiler",
        "COMPlus_EnableDiagnostics", "COMPlus_EnableDiagnostics_Profiler"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_strcmp0(g_environ_getenv(environment, names[i]), "0") == 0)
            print_line(stderr,
                       "logprof: with %s=0, .NET 8 and later load no profiler and will run "
                       "unprofiled; set DOTNET_EnableDiagnostics_IPC=0 and "
                       "DOTNET_EnableDiagnostics_Debugger=0 in its place",
                       names[i]);
}

/* CoreCLR has one main profiler, and prefers a path that is given for its CPU. */
static char **prepare_coreclr(char **environment, const char *folder, const char *options)
{
    const char *other = g_environ_getenv(environment, "CORECLR_PROFILER");
    if (other && g_ascii_strcasecmp(other, CORECLR_PROFILER_GUID) != 0 &&
        g_strcmp0(g_environ_getenv(environment, "CORECLR_ENABLE_PROFILING"), "1") == 0)
        print_line(stderr, "logprof: .NET loads logprof in place of the profiler %s", other);
    warn_if_profilers_are_off(environment);
    g_autofree char *module = g_build_filename(folder, MODULE_FILE, NULL);
    environment = g_environ_unsetenv(environment, "CORECLR_PROFILER_PATH_64");
    environment = g_environ_unsetenv(environment, "CORECLR_PROFILER_PATH_ARM64");
    environment = g_environ_setenv(environment, "CORECLR_ENABLE_PROFILING", "1", TRUE);
    environment = g_environ_setenv(environment, "CORECLR_PROFILER", CORECLR_PROFILER_GUID, TRUE);
    environment = g_environ_setenv(environment, "CORECLR_PROFILER_PATH", module, TRUE);
    environment = g_environ_setenv(environment, CORECLR_INLINING_VARIABLE, "1", FALSE);
    return g_environ_setenv(environment, CORECLR_OPTIONS_VARIABLE, options, TRUE);
}

char **launch_environment(const char *options, const char *list_path, GError **error)
{
    g_autofree char *folder = find_module_folder(error);
    if (!folder)
        return NULL;
    char **environment = prepare_mono(g_get_environ(), folder, options);
    environment = prepare_coreclr(environment, folder, options);
    g_autofree char *id = g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
    environment = g_environ_setenv(environment, RECORDING_ID_VARIABLE, id, TRUE);
    return g_environ_setenv(environment, RECORD_LIST_VARIABLE, list_path, TRUE);
}
