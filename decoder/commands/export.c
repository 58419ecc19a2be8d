#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/load.h"
#include "decoder/model/error.h"
#include "decoder/outputs/folded.h"

#include <errno.h>
#include <sys/stat.h>

static gboolean is_same_file(const char *path, const char *other_path)
{
    struct stat file;
    struct stat other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && S_ISREG(file.st_mode) &&
           file.st_dev == other.st_dev && file.st_ino == other.st_ino;
}

static gboolean check_output(const char *output, char **logs, GError **error)
{
    for (; output && *logs; logs++)
        if (is_same_file(output, *logs))
            return FAIL_USAGE(error, "-o %s would overwrite the log; choose another name", output);
    return TRUE;
}

static gboolean write_export(const char *output, const struct profile *profile,
                             const struct kind *kind, gboolean lines, GError **error)
{
    if (!kind)
        return FAIL(error, "there are no stacks to export; record with `-e alloc` or `-e calls`");
    if (profile->tallies[kind->topic]->cells->len == 0)
        fprintf(stderr, "logprof: there is no data of the kind %s, which the option %s records\n",
                kind->name, kind->option);
    if (!output || g_str_equal(output, "-")) {
        print_folded(stdout, profile, kind, lines);
        return TRUE;
    }
    FILE *out = fopen(output, "we");
    if (out)
        print_folded(out, profile, kind, lines);
    gboolean written = out && !ferror(out);
    return (out && fclose(out) == 0 && written) ||
           FAIL(error, "cannot write %s: %s; choose another place with -o", output,
                g_strerror(errno));
}

static int export(int argc, char **argv, struct filter *filter, GError **error)
{
    g_autofree char *format = NULL;
    g_autofree char *kind_name = NULL;
    g_autofree char *output = NULL;
    g_autofree char *sysroot = NULL;
    gboolean lines = FALSE;
    g_autofree char *kind_list = list_kinds();
    g_autofree char *kind_help = g_strconcat(kind_list, " (the first with data)", NULL);
    const GOptionEntry options[] = {
        {"format", 'f', 0, OPTION_TEXT, &format, "folded, for flame graph tools", "FORMAT"},
        {"kind", 'k', 0, OPTION_TEXT, &kind_name, kind_help, "KIND"},
        {"output", 'o', 0, OPTION_TEXT, &output, "Write here (standard output)", "FILE"},
        {"lines", 0, 0, G_OPTION_ARG_NONE, &lines, "Tell frames apart by file and line", NULL},
        {0},
    };
    struct syntax syntax = {.operands = "LOG...",
                            .summary = "Converts logs for other tools; - is standard input.",
                            .options = options,
                            .filter = filter,
                            .sysroot = &sysroot};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    if (!paths || !check_output(output, paths, error))
        return STATUS_USAGE;
    if (!format)
        return FAIL_USAGE(error, "export needs a format; write --format=folded");
    if (g_ascii_strcasecmp(g_strstrip(format), "folded") != 0)
        return FAIL_USAGE(error, "unknown format '%s'; write --format=folded", format);
    const struct kind *kind;
    if (!parse_kind(kind_name, &kind, error))
        return STATUS_USAGE;

    struct profile *profile = load_profile(paths, filter, sysroot, error);
    if (!profile)
        return STATUS_FAILED;
    warn_of_caveats(profile);
    write_export(output, profile, kind ? kind : main_kind(profile), lines, error);
    return unload_profile(profile);
}

int command_export(int argc, char **argv, GError **error)
{
    struct filter filter = FILTER_NONE;
    int status = export(argc, argv, &filter, error);
    filter_clear(&filter);
    return status;
}
