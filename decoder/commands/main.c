#include "decoder/commands/commands.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"

#include <errno.h>
#include <locale.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv, GError **error);
    const char *summary;
} commands[] = {
    {"record", command_record, "run a command under the profiler"},
    {"report", command_report, "summarise logs, as text or JSON"},
    {"open", command_open, "show logs in the browser, with their source"},
    {"heap", command_heap, "show what is alive in a heap shot, and why"},
    {"export", command_export, "write a page to share, or convert logs for other viewers"},
    {"diff", command_diff, "compare two runs"},
    {"control", command_control,
     "take a heap shot of a running process, or end, begin or pause its recording"},
    {"dump", command_dump, "print a log's events, one a line"},
    {"check", command_check, "tell whether a log is whole"},
    {"symbols", command_symbols, "identify images and symbol files, and match them"},
};

static void print_usage(FILE *out)
{
    fputs("Usage: logprof COMMAND [ARGUMENT...]\n\n"
          "A logging profiler for Mono and .NET programs.\n\n",
          out);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`logprof COMMAND --help` describes a command; --version prints the release.\n"
          "Start with: logprof record -e alloc -- dotnet app.dll (or: -- mono app.exe)\n",
          out);
}

static int run(int argc, char **argv, GError **error)
{
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_USAGE;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return STATUS_DONE;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts(PACKAGE_STRING);
        return STATUS_DONE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(argv[1], commands[i].name))
            return commands[i].run(argc - 1, argv + 1, error);
    return FAIL_USAGE(error, "unknown command '%s'; `logprof --help` lists them", argv[1]);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* numbers are for programs too, so they keep the C locale */
    g_autoptr(GError) error = NULL;
    int status = run(argc, argv, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        (void)FAIL(&error, "cannot write to standard output: %s", g_strerror(errno));
    if (!error)
        return status;
    print_line(stderr, "logprof: %s", error->message);
    return error->domain == LOGPROF_ERROR ? error->code : STATUS_FAILED;
}
