#include "runtime_stub/profiler.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2
};

static char *describe_scenarios(void)
{
    GString *text = g_string_new("Scenarios:\n");
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++)
        g_string_append_printf(text, "  %-10s %s\n", scenario->name, scenario->summary);
    return g_string_free(text, FALSE);
}

static const struct scenario *find_scenario(const char *name)
{
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++)
        if (g_ascii_strcasecmp(scenario->name, name) == 0)
            return scenario;
    return NULL;
}

/* Inserts the words of MONO_ENV_OPTIONS before the arguments, as Mono does, so that `logprof
 * record` works with the stub too. */
static GStrv arguments_with_environment(char **argv)
{
    g_auto(GStrv) extra = NULL;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add(all, argv[0]);
    const char *options = g_getenv("MONO_ENV_OPTIONS");
    if (options && g_shell_parse_argv(options, NULL, &extra, NULL))
        for (char **option = extra; *option; option++)
            g_strv_builder_add(all, *option);
    for (char **argument = argv + 1; *argument; argument++)
        g_strv_builder_add(all, *argument);
    return g_strv_builder_end(all);
}

static int fail(int status, const char *message, const char *hint)
{
    fprintf(stderr, "logprof-stub: %s%s\n", message, hint);
    return status;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autofree char *description = NULL;
    gboolean version = FALSE;
    const GOptionEntry options[] = {
        {"profile", 0, 0, G_OPTION_ARG_FILENAME, &description, "Load libmono-profiler-NAME.so",
         "NAME[:OPTIONS]"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the release", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("SCENARIO");
    g_autofree char *scenario_list = describe_scenarios();
    g_option_context_set_summary(context,
                                 "Runs a scenario on a small stand-in for Mono, and prints "
                                 "what a profiler should report of it.");
    g_option_context_set_description(context, scenario_list);
    g_option_context_add_main_entries(context, options, NULL);

    g_auto(GStrv) arguments = arguments_with_environment(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &arguments, &error))
        return fail(EXIT_USAGE, error->message, "; see --help");
    if (version)
        return puts("logprof-stub " PACKAGE_VERSION) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    const struct scenario *scenario =
        g_strv_length(arguments) == 2 ? find_scenario(arguments[1]) : NULL;
    if (!scenario)
        return fail(EXIT_USAGE, "name one scenario", ", such as demo; --help lists them");
    if (description && !profiler_load(description, &error))
        return fail(EXIT_FAILURE, error->message, "");

    stub_thread_attach("main");
    domain_load(&root_domain, 0, "App");
    scenario->run();
    if (profiler.runtime_shutdown_end)
        profiler.runtime_shutdown_end(profiler.data);
    truth_print();
    return EXIT_SUCCESS;
}
