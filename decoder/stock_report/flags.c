#include "decoder/stock_report/flags.h"

#include "decoder/model/error.h"

#include <string.h>

#define DEFAULT_REPORTS                                                                          \
    "header,jit,gc,sample,alloc,call,metadata,exception,monitor,thread,domain,context,heapshot," \
    "counters"

static void print_coverage(const struct stock_view *view)
{
    fputs("Logs have no code coverage; Mono has --profile=coverage for that.\n", view->out);
}

static const struct report reports[] = {
    {"header", print_header},
    {"jit", print_jit},
    {"gc", print_gc},
    {"sample", print_samples},
    {"alloc", print_allocations},
    {"call", print_calls},
    {"metadata", print_metadata},
    {"exception", print_exceptions},
    {"monitor", print_monitors},
    {"thread", print_threads},
    {"domain", print_domains},
    {"context", print_contexts},
    {"heapshot", print_shots},
    {"counters", print_counters},
    {"stats", print_stats},
    {"coverage", print_coverage},
};

static gboolean refuse_value(GError **error, const char *flag, const char *value,
                             const char *expected)
{
    return FAIL(error, "bad value '%s' for %s; give %s", value, flag, expected);
}

static char **split_list(const char *list)
{
    char **words = g_strsplit(list, ",", -1);
    for (char **word = words; *word; word++)
        g_strstrip(*word);
    return words;
}

/* As in Mono's tool, a word need only begin with a report's name. */
static gboolean set_reports(const char *flag, const char *value, gpointer data, GError **error)
{
    struct job *job = data;
    g_auto(GStrv) words = split_list(value);
    g_ptr_array_set_size(job->reports, 0);
    for (char **word = words; *word; word++) {
        const struct report *report = reports;
        while (report < reports + G_N_ELEMENTS(reports) &&
               g_ascii_strncasecmp(*word, report->name, strlen(report->name)) != 0)
            report++;
        if (report < reports + G_N_ELEMENTS(reports))
            g_ptr_array_add(job->reports, (gpointer)report);
        else if (**word)
            return refuse_value(error, flag, *word, "some of " DEFAULT_REPORTS ",stats");
    }
    return TRUE;
}

/* Returns its place among CHOICES, or -1. */
static int choose(const char *flag, const char *value, const char *choices, GError **error)
{
    g_auto(GStrv) words = split_list(choices);
    g_autofree char *wanted = g_strstrip(g_strdup(value));
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], wanted) == 0)
            return i;
    (void)FAIL(error, "bad value '%s' for %s; choose from %s", value, flag, choices);
    return -1;
}

static gboolean set_order(const char *flag, const char *value, gpointer data, GError **error)
{
    struct stock_view *view = &((struct job *)data)->view;
    int choice;
    if (g_str_equal(flag, "--method-sort")) {
        choice = choose(flag, value, "total, self, calls", error);
        view->method_order = (enum method_order)MAX(choice, 0);
    } else if (g_str_equal(flag, "--alloc-sort")) {
        choice = choose(flag, value, "bytes, count", error);
        view->class_order = choice ? MEASURE_COUNT : MEASURE_BYTES;
    } else {
        choice = choose(flag, value, "time, category", error);
        view->counters_by_category = choice != 0;
    }
    return choice >= 0;
}

/* Decimal, or hexadecimal with 0x. */
static gboolean parse_number(const char *text, guint64 *number)
{
    char *end;
    *number = g_ascii_strtoull(text, &end, 0);
    const char *after_spaces = end + strspn(end, " \t\r");
    return end != text && !strchr(text, '-') && *after_spaces == '\0';
}

static gboolean set_number(const char *flag, const char *value, gpointer data, GError **error)
{
    struct job *job = data;
    guint64 number;
    if (!parse_number(value, &number))
        return refuse_value(error, flag, value, "a number");
    if (g_str_equal(flag, "--thread"))
        job->filter.tid = number;
    else
        job->view.frames = (guint)MIN(number, G_MAXINT);
    return TRUE;
}

static gboolean set_track(const char *flag, const char *value, gpointer data, GError **error)
{
    g_auto(GStrv) words = split_list(value);
    guint64 address;
    for (char **word = words; *word; word++) {
        if (!parse_number(*word, &address))
            return refuse_value(error, flag, *word, "addresses, as in 0x7f3a00000480");
        g_hash_table_insert(((struct job *)data)->tracking.addresses, GSIZE_TO_POINTER(address),
                            NULL);
    }
    return TRUE;
}

static gboolean set_find(const char *flag, const char *value, gpointer data, GError **error)
{
    struct job *job = data;
    if (g_ascii_strncasecmp(value, "T:", 2) == 0) {
        g_free(job->name_part);
        job->tracking.name_part = job->name_part = g_strdup(value + 2);
        return TRUE;
    }
    return (g_ascii_strncasecmp(value, "S:", 2) == 0 &&
            parse_number(value + 2, &job->tracking.least_size)) ||
           refuse_value(error, flag, value, "S:BYTES or T:TEXT");
}

static gboolean set_time(const char *flag, const char *value, gpointer data, GError **error)
{
    struct filter *filter = &((struct job *)data)->filter;
    g_auto(GStrv) ends = g_strsplit(value, "-", 2);
    double seconds[2] = {0};
    gboolean is_valid = g_strv_length(ends) == 2;
    for (int i = 0; is_valid && i < 2; i++) {
        char *rest;
        seconds[i] = g_ascii_strtod(g_strstrip(ends[i]), &rest);
        is_valid = !*rest && seconds[i] >= 0 && seconds[i] < 1e10;
    }
    if (!is_valid || (*ends[1] && seconds[1] < seconds[0]))
        return refuse_value(error, flag, value, "seconds, as in 0.5-2");
    filter->from_ns = (guint64)(seconds[0] * 1e9);
    filter->to_ns = *ends[1] ? (guint64)(seconds[1] * 1e9) : G_MAXUINT64;
    return TRUE;
}

#define CALLBACK(name, function, help, value)                                         \
    {                                                                                 \
        name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, function, help, value \
    }

const char *parse_flags(struct job *job, int argc, char **argv, GError **error)
{
    g_autofree char *ignored = NULL;
    const GOptionEntry flags[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &job->out_path, "Write here (standard output)",
         "FILE"},
        CALLBACK("reports", set_reports, "These, in order (" DEFAULT_REPORTS "), or stats", "A,B"),
        {"traces", 0, 0, G_OPTION_ARG_NONE, &job->view.traces,
         "Add stacks, and referrers in heap shots", NULL},
        CALLBACK("maxframes", set_number, "The innermost frames of each stack (6)", "N"),
        CALLBACK("method-sort", set_order, "total, self or calls", "ORDER"),
        CALLBACK("alloc-sort", set_order, "bytes or count", "ORDER"),
        CALLBACK("counters-sort", set_order, "With --verbose: time or category", "ORDER"),
        CALLBACK("track", set_track, "Print what happens at these addresses, instead of reports",
                 "A,B"),
        CALLBACK("find", set_find, "Track objects of S:BYTES or more, or whose class has T:TEXT",
                 "SPEC"),
        CALLBACK("thread", set_number, "Only the thread with that id", "ID"),
        CALLBACK("time", set_time, "Only that span, in seconds", "FROM-TO"),
        {"verbose", 0, 0, G_OPTION_ARG_NONE, &job->view.verbose, "Print every row", NULL},
        {"debug", 0, 0, G_OPTION_ARG_NONE, &job->debug, "Print each event too", NULL},
        {"coverage-out", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &ignored, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FILE");
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, job, NULL);
    g_option_group_add_entries(group, flags);
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context, "Prints the reports of Mono's mprof-report, from MLPD or "
                                          "a logprof log; - is standard input.");
    if (!set_reports("", DEFAULT_REPORTS, job, error) ||
        !g_option_context_parse(context, &argc, &argv, error))
        return NULL;
    if (argc != 2)
        (void)FAIL_USAGE(error, "give one log, as in: mprof-report --traces output.mlpd");
    return argc == 2 ? argv[1] : NULL;
}
