#include "decoder/commands/export.h"

#include "decoder/analyses/absence.h"
#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/load.h"
#include "decoder/model/error.h"
#include "decoder/outputs/export/chrome.h"
#include "decoder/outputs/export/folded.h"
#include "decoder/outputs/export/mlpd.h"
#include "decoder/outputs/export/pprof.h"
#include "decoder/outputs/export/speedscope.h"
#include "decoder/outputs/output_file.h"
#include "decoder/page/page.h"

/* A name may end in several of these; the first format that fits is taken. */
static const struct format {
    const char *name;
    const char *endings[4];
    gboolean is_binary;
    gboolean needs_stacks;
    gboolean streams; /* it is written while the logs are read, and so cannot be filtered */
    /* Called before any event. May be null. */
    void (*prepare)(struct profile *profile, struct export *export);
    void (*write)(FILE *out, struct profile *profile, const struct export *export);
} formats[] = {
    {"folded", {".folded", ".collapsed", ".txt"}, .needs_stacks = TRUE, .write = write_folded},
    {"speedscope",
     {".speedscope.json", ".speedscope"},
     .needs_stacks = TRUE,
     .write = write_speedscope},
    {"chrome", {".json", ".trace"}, .prepare = prepare_chrome, .write = write_chrome},
    {"pprof",
     {".pb.gz", ".pprof", ".pprof.gz", ".pb"},
     .is_binary = TRUE,
     .needs_stacks = TRUE,
     .write = write_pprof},
    {"html", {".html", ".htm"}, .prepare = prepare_page, .write = write_page},
    {"mlpd",
     {".mlpd"},
     .is_binary = TRUE,
     .streams = TRUE,
     .prepare = prepare_mlpd,
     .write = write_mlpd},
};
#define FORMAT_LIST "folded, chrome, speedscope, pprof, html, mlpd"

static gboolean is_named_for(const struct format *format, const char *output)
{
    g_autofree char *name = g_ascii_strdown(output, -1);
    for (gsize i = 0; i < G_N_ELEMENTS(format->endings) && format->endings[i]; i++)
        if (g_str_has_suffix(name, format->endings[i]))
            return TRUE;
    return FALSE;
}

static const struct format *choose_format(char *name, const char *output, GError **error)
{
    for (const struct format *format = formats; format < formats + G_N_ELEMENTS(formats); format++)
        if (name ? g_ascii_strcasecmp(g_strstrip(name), format->name) == 0
                 : output && is_named_for(format, output))
            return format;
    if (name)
        (void)FAIL_USAGE(error, "unknown format '%s'; choose from " FORMAT_LIST, name);
    else
        (void)FAIL_USAGE(error, "export needs a format; write --format= with one of " FORMAT_LIST
                                ", or end the name after -o in .folded, .json, .speedscope.json, "
                                ".pb.gz, .html or .mlpd");
    return NULL;
}

/* Refuses the flags that would have no effect. */
static gboolean check_view(const struct format *format, const struct filter *filter,
                           const struct export *export, GError **error)
{
    if (format->streams && (filter->keeps_glue || filter->grouping))
        return FAIL_USAGE(
            error,
            "%s gets a log's frames as they were recorded; leave %s out, or choose another format",
            format->name, filter->grouping ? "--group" : "--native");
    if (filter->program && format->write != write_page)
        return FAIL_USAGE(
            error,
            "%s does not tell your code from other code; leave --program out, or choose html",
            format->name);
    if (export->runtime_names && format->write == write_page)
        return FAIL_USAGE(error, "html names code as the source does; leave --runtime-names out, "
                                 "or choose another format");
    if (export->with_source && filter->grouping)
        return FAIL_USAGE(
            error, "the frames of --group have no source for --with-source to show; give only one");
    return !(export->lines && filter->grouping) ||
           FAIL_USAGE(
               error,
               "the frames of --group have no lines for --lines to tell apart; give only one");
}

static gboolean write_export(FILE *out, const struct format *format, struct profile *profile,
                             struct export *export, GError **error)
{
    export->metric = export->metric_was_given ? export->metric : profile_main_metric(profile);
    if (!export->metric && format->needs_stacks) {
        g_autofree char *reason = explain_no_stacks(profile);
        return FAIL(error, "there are no stacks to export; %s", reason);
    }
    if (export->metric && !profile_has_data(profile, export->metric)) {
        g_autofree char *reason = explain_empty_topic(profile, metric_topic(export->metric));
        fprintf(stderr, "logprof: there is no data of the kind %s; %s\n", export->metric->name,
                reason);
    }
    format->write(out, profile, export);
    return TRUE;
}

static int convert(const struct format *format, char **paths, const struct filter *filter,
                   struct export *export, const char *output, GError **error)
{
    struct output_file file = {0};
    if (format->streams && !output_open(&file, output, error))
        return STATUS_FAILED;
    export->stream = file.stream;
    export->metric_was_given = export->metric != NULL;

    struct profile *profile = profile_new(filter);
    if (format->prepare)
        format->prepare(profile, export);
    if (read_into_profile(profile, paths, export->search, error)) {
        warn_of_caveats(profile);
        profile_group(profile);
        if (export->runtime_names)
            catalog_drop_source_names(profile->catalog);
        if (!export->with_arguments)
            profile_hide_arguments(profile);
        if (file.stream || output_open(&file, output, error))
            write_export(file.stream, format, profile, export, error);
    }
    output_close(&file, error);
    if (export->state)
        export->free_state(export->state);
    return unload_profile(profile);
}

int export_page(char **paths, const struct filter *filter, struct export *export,
                const char *output, GError **error)
{
    char name[] = "html";
    return convert(choose_format(name, output, error), paths, filter, export, output, error);
}

gboolean check_source_folders(char **folders, GError **error)
{
    for (; folders && *folders; folders++)
        if (!g_file_test(*folders, G_FILE_TEST_IS_DIR))
            return FAIL_USAGE(error, "--source=%s is not a folder; give the top of the source tree",
                              *folders);
    return TRUE;
}

static int export(int argc, char **argv, struct filter *filter, GError **error)
{
    g_autofree char *format_name = NULL;
    g_autofree char *metric_name = NULL;
    g_autofree char *output = NULL;
    g_auto(SearchPaths) search = {0};
    g_autofree char *granularity = NULL;
    g_auto(GStrv) source_folders = NULL;
    struct export export = {.search = &search, .granularity_ns = FIELD_ABSENT, .messages = stderr};
    g_autofree char *metric_list = list_metrics();
    g_autofree char *metric_help = g_strconcat(metric_list, " (the first with data)", NULL);
    const GOptionEntry options[] = {
        {"format", 'f', 0, OPTION_TEXT, &format_name, FORMAT_LIST " (by the name after -o)",
         "FORMAT"},
        {"kind", 'k', 0, OPTION_TEXT, &metric_name, metric_help, "KIND"},
        {"output", 'o', 0, OPTION_TEXT, &output, "Write here (standard output)", "FILE"},
        {"lines", 0, 0, G_OPTION_ARG_NONE, &export.lines,
         "In folded and speedscope, tell frames apart by file and line", NULL},
        {"runtime-names", 0, 0, G_OPTION_ARG_NONE, &export.runtime_names,
         "Keep the compiler's names of async methods, lambdas and closures", NULL},
        {"granularity", 0, 0, OPTION_TEXT, &granularity,
         "In chrome, drop slices shorter than this, as in 500us (as needed)", "TIME"},
        WITH_ARGUMENTS_OPTION(&export.with_arguments),
        {"with-source", 0, 0, G_OPTION_ARG_NONE, &export.with_source,
         "In html, include the source of the methods, for all who get the page", NULL},
        SOURCE_OPTION(&source_folders),
        {0},
    };
    struct syntax syntax = {.operands = "LOG...",
                            .summary = "Converts logs for other tools; - is standard input.",
                            .options = options,
                            .filter = filter,
                            .search_paths = &search};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    const struct format *format = paths && output_check(output, paths, error)
                                      ? choose_format(format_name, output, error)
                                      : NULL;
    if (!format || !parse_metric(metric_name, &export.metric, error) ||
        !check_source_folders(source_folders, error) || !check_view(format, filter, &export, error))
        return STATUS_USAGE;
    if (export.with_source && format->write != write_page)
        return FAIL_USAGE(error, "only --format=html can hold source; leave --with-source out");
    if (source_folders && !export.with_source)
        return FAIL_USAGE(
            error,
            "--source only tells where the source is; add --with-source to put it into the page");
    export.source_folders = source_folders;
    if (granularity && !parse_time(granularity, &export.granularity_ns))
        return FAIL_USAGE(error,
                          "bad value '%s' for --granularity; give a time, as in 500us or 2ms",
                          granularity);
    if (granularity && format->write != write_chrome)
        return FAIL_USAGE(
            error, "only --format=chrome has slices for --granularity to drop; leave it out");
    if (export.metric && format->write == write_chrome &&
        metric_topic(export.metric)->trace.shape == SLICES_NONE)
        return FAIL_USAGE(error,
                          "the kind %s has no place in a trace; choose html, speedscope or pprof",
                          export.metric->name);
    if (format->is_binary && output_is_terminal(output))
        return FAIL_USAGE(error, "%s is binary, and is not written to a terminal; give -o FILE",
                          format->name);
    if (format->streams && (filter_is_active(filter) || filter->managed_only))
        return FAIL_USAGE(error,
                          "%s gets a log's events unfiltered; leave the filter out, and use "
                          "mprof-report's --thread and --time",
                          format->name);
    /* A trace draws the whole time of every thread, and its totals must agree with that. */
    filter->keeps_idle |= format->write == write_chrome;
    filter->shows_no_lines =
        !export.lines && format->write != write_page && format->write != write_pprof;
    return convert(format, paths, filter, &export, output, error);
}

int command_export(int argc, char **argv, GError **error)
{
    struct filter filter = FILTER_NONE;
    int status = export(argc, argv, &filter, error);
    filter_clear(&filter);
    return status;
}
