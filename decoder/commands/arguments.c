#include "decoder/commands/arguments.h"

#include "decoder/analyses/grouping.h"
#include "decoder/analyses/request.h"
#include "decoder/model/error.h"
#include "format/launch/duration.h"

#include <string.h>

gboolean parse_time(char *text, guint64 *ns)
{
    const guint64 second_ns = 1000000000;
    return !*g_strstrip(text) || duration_parse(text, second_ns, ns);
}

static gboolean parse_time_range(const char *text, struct filter *filter, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", -1);
    return (g_strv_length(ends) == 2 && parse_time(ends[0], &filter->from_ns) &&
            parse_time(ends[1], &filter->to_ns) && filter->from_ns < filter->to_ns) ||
           FAIL_USAGE(error, "bad time range '%s'; write FROM-TO, as in 1.5-3, 200ms-2s or 10s-",
                      text);
}

static gboolean parse_grouping(char *name, struct filter *filter, GError **error)
{
    for (enum grouping each = GROUP_NOTHING + 1; each < GROUPING_COUNT; each++)
        if (g_ascii_strcasecmp(g_strstrip(name), grouping_names[each]) == 0)
            filter->grouping = each;
    return filter->grouping ||
           FAIL_USAGE(error, "bad value '%s' for --group; choose from assembly, namespace", name);
}

static void tidy_pattern(char **pattern)
{
    if (!*pattern)
        return;
    g_autofree char *typed = *pattern;
    *pattern = g_utf8_make_valid(g_strstrip(typed), -1);
}

/* Takes 32 hexadecimal digits, the same with the dashes of a UUID, or a whole traceparent. */
static gboolean parse_trace_id(struct filter *filter, GError **error)
{
    g_autoptr(GRegex) forms =
        g_regex_new("^(?|([0-9a-f]{32})|([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})|"
                    "(?:traceparent: *)?[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2})$",
                    G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(forms, filter->request, 0, &match))
        return FAIL_USAGE(
            error,
            "bad value '%s' for --request; give a trace id of 32 hexadecimal digits, or "
            "a traceparent. --section=requests lists those of the slowest requests",
            filter->request);
    g_autofree char *found = g_match_info_fetch(match, 1);
    for (const char *at = found; *at; at++) {
        if (*at == '-')
            continue;
        filter->trace_high = filter->trace_high << 4 | filter->trace >> 60;
        filter->trace = filter->trace << 4 | (guint64)g_ascii_xdigit_value(*at);
    }
    g_free(filter->request);
    filter->request = g_strdup(trace_id_text(filter->trace_high, filter->trace).text);
    return TRUE;
}

static gboolean finish_filter(struct filter *filter, const char *time_range, GError **error)
{
    tidy_pattern(&filter->process);
    tidy_pattern(&filter->thread);
    tidy_pattern(&filter->assembly);
    tidy_pattern(&filter->name);
    tidy_pattern(&filter->program);
    tidy_pattern(&filter->route);
    tidy_pattern(&filter->request);
    if (filter->request && !parse_trace_id(filter, error))
        return FALSE;
    if (filter->program && !filter->program[strspn(filter->program, ", ")])
        return FAIL_USAGE(error, "--program needs a name, as in --program='Shop*,Billing'");
    if (filter->keeps_glue && filter->managed_only)
        return FAIL_USAGE(error, "--native shows the frames that --managed hides; give only one");
    if (filter->assembly)
        drop_assembly_extension(filter->assembly);
    return !time_range || parse_time_range(time_range, filter, error);
}

static void add_process_options(GOptionContext *context, struct filter *filter)
{
    const GOptionEntry options[] = {
        {"process", 0, 0, OPTION_TEXT, &filter->process,
         "Only processes with this program (* and ? are wildcards) or id", "PATTERN"},
        {"program", 0, 0, OPTION_TEXT, &filter->program,
         "Your own code: assemblies, namespaces or classes, with commas between", "PATTERN"},
        {0},
    };
    g_option_context_add_main_entries(context, options, NULL);
}

static void add_filter_options(GOptionContext *context, struct filter *filter, char **time_range,
                               char **grouping)
{
    const GOptionEntry options[] = {
        {"thread", 0, 0, OPTION_TEXT, &filter->thread,
         "Only threads with this name (* and ? are wildcards) or id", "PATTERN"},
        {"time", 0, 0, OPTION_TEXT, time_range,
         "Only this part of the run, as in 1.5-3, 200ms-2s or 10s-", "FROM-TO"},
        {"assembly", 0, 0, OPTION_TEXT, &filter->assembly,
         "Only classes of this assembly, and what its methods do themselves", "PATTERN"},
        {"name", 0, 0, OPTION_TEXT, &filter->name,
         "Only classes with this in their name, and all beneath methods with it", "PATTERN"},
        {"route", 0, 0, OPTION_TEXT, &filter->route,
         "Only requests of this route, as in 'GET /books/{id}' or '/books/*'", "PATTERN"},
        {"request", 0, 0, OPTION_TEXT, &filter->request,
         "Only the requests with this trace id or traceparent", "TRACE_ID"},
        {"managed", 0, 0, G_OPTION_ARG_NONE, &filter->managed_only,
         "Leave out native frames, and give their time to their callers", NULL},
        {"native", 0, 0, G_OPTION_ARG_NONE, &filter->keeps_glue,
         "Show stubs, native frames without names, and logprof's own", NULL},
        {"idle", 0, 0, G_OPTION_ARG_NONE, &filter->keeps_idle,
         "Keep the waits and wall samples of threads that have no work", NULL},
        {"group", 0, 0, OPTION_TEXT, grouping,
         "Sum methods and classes by one of: assembly, namespace", "KEY"},
        {0},
    };
    g_option_context_add_main_entries(context, options, NULL);
}

static void add_search_options(GOptionContext *context, struct search_paths *paths)
{
    const GOptionEntry options[] = {
        {"sysroot", 0, 0, G_OPTION_ARG_FILENAME, &paths->sysroot,
         "Look for the profiled machine's libraries beneath this folder", "DIR"},
        {"symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths->symbol_folders,
         "Look for .pdb, .mdb and .ni.r2rmap files in this folder or symbol store; may be repeated",
         "DIR"},
        {0},
    };
    g_option_context_add_main_entries(context, options, NULL);
}

static gboolean check_search_paths(const struct search_paths *paths, GError **error)
{
    for (char **folder = paths->symbol_folders; folder && *folder; folder++)
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return FAIL_USAGE(
                error, "--symbols=%s is not a folder; give the one that holds the symbol files",
                *folder);
    return !paths->sysroot || g_file_test(paths->sysroot, G_FILE_TEST_IS_DIR) ||
           FAIL_USAGE(error, "--sysroot=%s is not a folder; give the one that holds usr/ and lib/",
                      paths->sysroot);
}

char **parse_arguments(const struct syntax *syntax, int argc, char **argv, GError **error)
{
    g_autofree char *program = g_strconcat("logprof ", argv[0], NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);
    g_option_context_set_summary(context, syntax->summary);
    g_option_context_set_strict_posix(context, syntax->options_first);
    if (syntax->options)
        g_option_context_add_main_entries(context, syntax->options, NULL);
    g_autofree char *time_range = NULL;
    g_autofree char *grouping = NULL;
    if (syntax->filter)
        add_process_options(context, syntax->filter);
    if (syntax->filter && !syntax->filters_only_processes)
        add_filter_options(context, syntax->filter, &time_range, &grouping);
    if (syntax->search_paths)
        add_search_options(context, syntax->search_paths);

    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &problem)) {
        (void)FAIL_USAGE(error, "%s; see `%s --help`", problem->message, program);
        return NULL;
    }
    argv[argc] = NULL;
    char **operands = argv + 1;
    if (*operands && g_str_equal(*operands, "--"))
        operands++;
    int count = (int)g_strv_length(operands);
    if (count == 0 || (syntax->most_operands && count > syntax->most_operands)) {
        (void)FAIL_USAGE(error, "usage: %s [OPTION...] %s; see `%s --help`", program,
                         syntax->operands, program);
        return NULL;
    }
    if (syntax->search_paths && !check_search_paths(syntax->search_paths, error))
        return NULL;
    if (grouping && !parse_grouping(grouping, syntax->filter, error))
        return NULL;
    return !syntax->filter || finish_filter(syntax->filter, time_range, error) ? operands : NULL;
}

void filter_clear(struct filter *filter)
{
    g_free(filter->process);
    g_free(filter->thread);
    g_free(filter->assembly);
    g_free(filter->name);
    g_free(filter->program);
    g_free(filter->route);
    g_free(filter->request);
}

gboolean parse_count(const char *option, const char *text, guint least, guint *count,
                     GError **error)
{
    if (!text)
        return TRUE;
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    guint64 number = G_MAXUINT;
    if (g_ascii_strcasecmp(trimmed, "all") != 0 &&
        !g_ascii_string_to_unsigned(trimmed, 10, least, G_MAXUINT, &number, NULL))
        return FAIL_USAGE(error, "bad value '%s' for %s; give a number from %u, or all", text,
                          option, least);
    *count = (guint)number;
    return TRUE;
}

char *list_metrics(void)
{
    g_autoptr(GPtrArray) metrics = named_metrics();
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < metrics->len; i++) {
        const struct metric *metric = g_ptr_array_index(metrics, i);
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", metric->name);
    }
    return g_string_free(list, FALSE);
}

gboolean parse_metric(const char *name, const struct metric **metric, GError **error)
{
    *metric = NULL;
    if (!name)
        return TRUE;
    g_autofree char *trimmed = g_strstrip(g_strdup(name));
    g_autofree char *list = list_metrics();
    *metric = metric_named(trimmed);
    return *metric || FAIL_USAGE(error, "unknown kind '%s'; choose from %s", name, list);
}
