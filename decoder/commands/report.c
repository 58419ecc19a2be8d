#include "decoder/outputs/json/report.h"
#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/load.h"
#include "decoder/model/error.h"
#include "decoder/outputs/text/report.h"

#include <string.h>

static struct report_view default_view(gboolean json)
{
    if (json)
        return (struct report_view){.topics = ALL_TOPICS, .rows = G_MAXUINT};
    struct report_view view = {.rows = 5, .stacks = 2, .frames = 3};
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        if (!topic_has(topic, TOPIC_ONLY_ON_REQUEST))
            view.topics |= TOPIC_BIT(topic->id);
    return view;
}

/* The values of --section, with commas between. The caller frees the text. */
static char *list_topics(void)
{
    GString *list = g_string_new(NULL);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        g_string_append_printf(list, "%s, ", topic->name);
    return g_string_free(g_string_append(list, "all"), FALSE);
}

/* The beginning of a name will do, if only one topic has it. Returns 0 for any other text. */
static topic_set topics_named(const char *name)
{
    if (g_ascii_strcasecmp(name, "all") == 0)
        return ALL_TOPICS;
    topic_set found = 0;
    guint count = 0;
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        if (g_ascii_strcasecmp(name, topic->name) == 0)
            return TOPIC_BIT(topic->id);
        if (g_ascii_strncasecmp(name, topic->name, strlen(name)) == 0) {
            found = TOPIC_BIT(topic->id);
            count++;
        }
    }
    return count == 1 ? found : 0;
}

/* LISTS has the value of each --section. If it is null, CHOSEN stays as it is. */
static gboolean parse_topics(char **lists, topic_set *chosen, GError **error)
{
    if (!lists)
        return TRUE;
    *chosen = 0;
    g_autofree char *choices = list_topics();
    g_autofree char *joined = g_strjoinv(",", lists);
    g_auto(GStrv) names = g_strsplit(joined, ",", -1);
    for (char **name = names; *name; name++) {
        if (!*g_strstrip(*name))
            continue;
        if (!topics_named(*name))
            return FAIL_USAGE(error, "unknown section '%s'; choose from %s", *name, choices);
        *chosen |= topics_named(*name);
    }
    return *chosen || FAIL_USAGE(error, "--section needs a name; choose from %s", choices);
}

static int report(int argc, char **argv, struct filter *filter, GError **error)
{
    gboolean json = FALSE;
    gboolean by_self = FALSE;
    gboolean by_total = FALSE;
    g_auto(GStrv) topic_lists = NULL;
    g_autofree char *rows = NULL;
    g_autofree char *stacks = NULL;
    g_autofree char *frames = NULL;
    g_autofree char *metric_name = NULL;
    g_auto(SearchPaths) search = {0};
    g_autofree char *topic_names = list_topics();
    g_autofree char *topic_help = g_strconcat("Show only: ", topic_names, NULL);
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object, with every row", NULL},
        {"section", 's', 0, G_OPTION_ARG_FILENAME_ARRAY, &topic_lists, topic_help, "A,B"},
        {"top", 'n', 0, OPTION_TEXT, &rows, "Rows in each section, or all (5)", "N"},
        {"by-self", 0, 0, G_OPTION_ARG_NONE, &by_self,
         "Rank by the innermost frame, not by your program's innermost method", NULL},
        {"by-total", 0, 0, G_OPTION_ARG_NONE, &by_total, "Rank all methods with their callees",
         NULL},
        {"stacks", 0, 0, OPTION_TEXT, &stacks,
         "Stacks under each row, or all (up to 2, or none at first look)", "N"},
        {"frames", 0, 0, OPTION_TEXT, &frames, "Frames in each stack (3); all includes native ones",
         "N"},
        {"kind", 'k', 0, OPTION_TEXT, &metric_name,
         "What the call trees measure, as for export (cpu)", "KIND"},
        {0},
    };
    struct syntax syntax = {.operands = "LOG...",
                            .summary = "Summarises logs; - is standard input.",
                            .options = options,
                            .filter = filter,
                            .search_paths = &search};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    struct report_view view = default_view(json);
    if (!paths || !parse_topics(topic_lists, &view.topics, error) ||
        !parse_metric(metric_name, &view.tree_metric, error) ||
        !parse_count("--top", rows, 1, &view.rows, error) ||
        !parse_count("--stacks", stacks, 0, &view.stacks, error) ||
        !parse_count("--frames", frames, 1, &view.frames, error))
        return STATUS_USAGE;
    if (by_self && by_total)
        return FAIL_USAGE(error, "--by-self and --by-total are two rankings; give only one");
    view.minor_stacks = stacks != NULL;
    view.to_program = frames == NULL;
    view.by_total = by_total;
    view.names_empty_topics = topic_lists != NULL;
    filter->keeps_glue |= view.frames == G_MAXUINT;
    view.by_program = !by_self && !by_total && !filter->keeps_glue && !filter->grouping;
    view.is_brief = !json && !topic_lists && !rows && !stacks && !frames;
    if (view.is_brief && view.by_program)
        view.stacks = 0;
    /* Nearly all waits end in the same native function, which says nothing about them. */
    filter->managed_waits = !json && !filter->keeps_glue && !view.by_program;
    filter->keeps_glue |= json; /* its rows are by the innermost frame, whatever that is */

    struct profile *profile = load_profile(paths, WHOLE_RECORDING, filter, &search, error);
    if (!profile)
        return STATUS_FAILED;
    profile_group(profile);
    (json ? print_json_report : print_text_report)(stdout, profile, &view);
    return unload_profile(profile);
}

int command_report(int argc, char **argv, GError **error)
{
    struct filter filter = FILTER_NONE;
    int status = report(argc, argv, &filter, error);
    filter_clear(&filter);
    return status;
}
