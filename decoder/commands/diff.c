#include "decoder/outputs/text/diff.h"
#include "decoder/analyses/absence.h"
#include "decoder/analyses/renamed_assemblies.h"
#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/load.h"
#include "decoder/model/error.h"
#include "decoder/model/namesakes.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/json/diff.h"
#include "decoder/outputs/output_file.h"
#include "decoder/page/page.h"
#include "decoder/readers/whole_recording.h"

#include <math.h>

enum diff_format {
    DIFF_TEXT,
    DIFF_JSON,
    DIFF_HTML,
};

struct diff_request {
    const struct metric *metric; /* null for all that both logs have */
    double fail_over;            /* negative if not asked */
    enum diff_format format;
    guint rows;
    const char *output;
    gboolean with_arguments;
};

static gboolean parse_format(char *name, gboolean json, struct diff_request *request,
                             GError **error)
{
    static const char *const names[] = {
        [DIFF_TEXT] = "text", [DIFF_JSON] = "json", [DIFF_HTML] = "html"};
    const char *ending = request->output ? strrchr(request->output, '.') : NULL;
    const char *wanted = ending ? ending + 1 : "";
    if (name)
        wanted = g_strstrip(name);
    else if (json)
        wanted = "json";
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(wanted, names[i]) == 0) {
            request->format = (enum diff_format)i;
            return TRUE;
        }
    }
    return !name || FAIL_USAGE(error, "unknown format '%s'; choose from text, json, html", name);
}

static gboolean parse_percent(char *text, struct diff_request *request, GError **error)
{
    if (!text)
        return TRUE;
    char *end;
    request->fail_over = g_ascii_strtod(g_strstrip(text), &end);
    if (end == text || !(request->fail_over >= 0) || isinf(request->fail_over) ||
        (*end && !g_str_equal(g_strchug(end), "%")))
        return FAIL_USAGE(
            error, "bad value '%s' for --fail-over; give a percentage, as in 10 or 2.5", text);
    return request->metric ||
           FAIL_USAGE(
               error,
               "--fail-over needs to know what to judge; add --kind, as in --kind=alloc-bytes");
}

/* Returns a sentence if the profile was recorded without METRIC, and otherwise null. */
static char *explain_lack(const struct profile *profile, const struct metric *metric)
{
    const struct topic *topic = metric_topic(metric);
    if (profile_has_data(profile, metric) ||
        (topic_has(topic, TOPIC_MAY_BE_EMPTY) && !topic_was_off(profile, topic)))
        return NULL;
    const struct recording *first = g_ptr_array_index(profile->recordings, 0);
    g_autofree char *reason = explain_empty_topic(profile, topic);
    return g_strdup_printf("%s has no data of the kind %s; %s", first->path, metric->name, reason);
}

/* Without --kind, the text has only one metric of each topic, to stay short. */
static gboolean is_wanted(const struct metric *metric, const struct profile *before,
                          const struct profile *after, const struct diff_request *request)
{
    if (request->metric)
        return metric == request->metric;
    if (request->format == DIFF_TEXT && metric_is_secondary(metric))
        return FALSE;
    return profile_has_data(before, metric) || profile_has_data(after, metric);
}

static GArray *compare_metrics(const struct profile *before, const struct profile *after,
                               const struct diff_request *request, GError **error)
{
    GArray *comparisons = g_array_new(FALSE, FALSE, sizeof(struct comparison));
    g_array_set_clear_func(comparisons, (GDestroyNotify)comparison_clear);
    g_autoptr(GPtrArray) metrics = named_metrics();
    for (guint i = 0; i < metrics->len; i++) {
        const struct metric *metric = g_ptr_array_index(metrics, i);
        if (!is_wanted(metric, before, after, request))
            continue;
        g_autofree char *lacking = explain_lack(before, metric);
        if (!lacking)
            lacking = explain_lack(after, metric);
        if (!lacking) {
            struct comparison comparison = compare_profiles(before, after, metric);
            g_array_append_val(comparisons, comparison);
        } else if (request->metric) {
            (void)FAIL(error, "%s", lacking);
        } else {
            print_line(stderr, "logprof: %s is not compared, as %s", metric->name, lacking);
        }
    }
    gboolean have_requests = before->requests.count > 0 && after->requests.count > 0;
    if (comparisons->len == 0 && !have_requests && !*error)
        (void)FAIL(error, "the logs have no kind of data in common%s",
                   filter_is_active(before->filter) ? " that the filter keeps" : "");
    return comparisons;
}

/* One of the two recordings. */
struct run {
    struct profile *profile;
    struct route_spreads *spreads;
};

/* Figures per request need some requests to be divided by. */
static gboolean check_requests(const struct profile *profile, GError **error)
{
    const struct recording *first = g_ptr_array_index(profile->recordings, 0);
    return !is_compared_per_request(profile) || profile->requests.count > 0 ||
           FAIL(error,
                "%s has no request that the filter keeps; `logprof report --section=requests` "
                "lists its routes",
                first->path);
}

static void fail_for(const struct regression *regression, const struct diff_report *report,
                     double percent, GError **error)
{
    const struct comparison *judged = &g_array_index(report->comparisons, struct comparison, 0);
    guint64 before = report->before->requests.count;
    guint64 after = report->after->requests.count;
    gboolean had_more_load = judged->request_count == 0 && before > 0 && after > before;
    g_autofree char *growth = describe_change(regression->change, judged);
    (void)FAIL(error, "regression over %g%% in %s of %s: %s%s", percent, judged->metric->name,
               regression->name            ? regression->name->source_name
               : judged->request_count > 0 ? "the chosen requests"
                                           : "the whole run",
               growth,
               had_more_load ? "; the later run had more requests, so judge per request with "
                               "--route='*'"
                             : "");
}

static void answer(const struct run runs[2], const struct diff_request *request, GError **error)
{
    struct profile *before = runs[0].profile;
    struct profile *after = runs[1].profile;
    if (!check_requests(before, error) || !check_requests(after, error))
        return;
    g_autoptr(GArray) routes =
        compare_routes((struct route_side){&before->requests, runs[0].spreads},
                       (struct route_side){&after->requests, runs[1].spreads});
    g_autoptr(GArray) comparisons = compare_metrics(before, after, request, error);
    struct output_file file;
    if (*error || !output_open(&file, request->output, error))
        return;
    FILE *out = file.stream;
    if (!request->with_arguments) {
        profile_hide_arguments(before);
        profile_hide_arguments(after);
    }
    struct regression regression =
        request->fail_over >= 0
            ? find_regression(&g_array_index(comparisons, struct comparison, 0), request->fail_over)
            : (struct regression){0};
    struct diff_report report = {before,        after,
                                 comparisons,   routes,
                                 request->rows, request->fail_over >= 0 ? &regression : NULL};
    if (request->format == DIFF_HTML)
        write_diff_page(out, before, after, comparisons, routes);
    else if (request->format == DIFF_JSON)
        print_json_diff(out, &report);
    else
        print_text_diff(out, &report);
    fflush(out);

    if (output_close(&file, error) && regression.found)
        fail_for(&regression, &report, request->fail_over, error);
}

static int compare(char **paths, const struct filter *filter, const struct search_paths *search,
                   const struct diff_request *request, GError **error)
{
    /* Otherwise a first process would be compared with a part of itself. */
    enum log_extent extent =
        are_parts_of_one_recording(paths[0], paths[1]) ? ONE_FILE : WHOLE_RECORDING;
    struct run runs[2] = {0};
    for (int i = 0; i < 2 && !*error; i++) {
        runs[i].profile = profile_new(filter);
        runs[i].spreads = route_spreads_new(&runs[i].profile->requests);
        if (!read_extent_into_profile(runs[i].profile, (char *[]){paths[i], NULL}, extent, search,
                                      error))
            g_clear_pointer(&runs[i].profile, profile_free);
    }
    struct profile *before = runs[0].profile;
    struct profile *after = runs[1].profile;
    if (before && after) {
        namesakes_match(before->catalog, after->catalog);
        match_renamed_assemblies(before, after);
        profile_group(before);
        profile_group(after);
        answer(runs, request, error);
    }
    g_clear_pointer(&runs[0].spreads, route_spreads_free);
    g_clear_pointer(&runs[1].spreads, route_spreads_free);
    int status = after ? unload_profile(after) : STATUS_FAILED;
    return before && unload_profile(before) == STATUS_INCOMPLETE ? STATUS_INCOMPLETE : status;
}

static int diff(int argc, char **argv, struct filter *filter, GError **error)
{
    gboolean json = FALSE;
    gboolean with_arguments = FALSE;
    g_autofree char *format = NULL;
    g_autofree char *output = NULL;
    g_autofree char *metric_name = NULL;
    g_autofree char *percent = NULL;
    g_autofree char *rows = NULL;
    g_auto(SearchPaths) search = {0};
    g_autofree char *metric_list = list_metrics();
    const GOptionEntry options[] = {
        {"kind", 'k', 0, OPTION_TEXT, &metric_name, metric_list, "KIND"},
        {"fail-over", 0, 0, OPTION_TEXT, &percent, "Exit 1 if that kind grew by more, beyond noise",
         "PERCENT"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object, with every row", NULL},
        {"format", 'f', 0, OPTION_TEXT, &format,
         "text, json, or html for a flame graph (by the name after -o)", "FORMAT"},
        {"output", 'o', 0, OPTION_TEXT, &output, "Write here (standard output)", "FILE"},
        {"top", 'n', 0, OPTION_TEXT, &rows, "Rows in each table, or all (8)", "N"},
        WITH_ARGUMENTS_OPTION(&with_arguments),
        {0},
    };
    struct syntax syntax = {.operands = "BEFORE AFTER",
                            .summary =
                                "Shows what got slower or allocates more, by method and by class.",
                            .options = options,
                            .filter = filter,
                            .search_paths = &search,
                            .most_operands = 2};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    if (paths && !paths[1])
        return FAIL_USAGE(error, "diff needs two logs; write logprof diff BEFORE AFTER");
    struct diff_request request = {
        .fail_over = -1, .output = output, .with_arguments = with_arguments};
    if (!paths || !output_check(output, paths, error) ||
        !parse_format(format, json, &request, error))
        return STATUS_USAGE;
    request.rows = request.format == DIFF_TEXT ? 8 : G_MAXUINT;
    if (!parse_metric(metric_name, &request.metric, error) ||
        !parse_percent(percent, &request, error) ||
        !parse_count("--top", rows, 1, &request.rows, error))
        return STATUS_USAGE;
    if (filter->program && request.format != DIFF_HTML)
        return FAIL_USAGE(error, "diff ranks all methods, so --program changes nothing; choose "
                                 "some with --assembly or --name");
    filter->shows_no_lines = TRUE;
    return compare(paths, filter, &search, &request, error);
}

int command_diff(int argc, char **argv, GError **error)
{
    struct filter filter = FILTER_NONE;
    int status = diff(argc, argv, &filter, error);
    filter_clear(&filter);
    return status;
}
