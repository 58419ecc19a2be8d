#include "decoder/outputs/json/report.h"
#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/load.h"
#include "decoder/model/error.h"
#include "decoder/outputs/text/report.h"

#include <string.h>

#define SECTION_NAME(name) #name,
static const char *const section_names[] = {REPORT_SECTIONS(SECTION_NAME) NULL};

#define SECTION_IN_LIST(name) #name ", "
#define SECTION_LIST REPORT_SECTIONS(SECTION_IN_LIST) "all"

static const struct report_view text_view = {
    .sections = ALL_SECTIONS & ~(SECTION_BIT(tree) | SECTION_BIT(inverted) | SECTION_BIT(threads) |
                                 SECTION_BIT(images) | SECTION_BIT(domains)),
    .rows = 5,
    .stacks = 2,
    .frames = 3,
};
static const struct report_view json_view = {.sections = ALL_SECTIONS, .rows = G_MAXUINT};

/* The beginning of a name will do, if only one section has it. */
static guint section_bits(const char *name)
{
    if (g_ascii_strcasecmp(name, "all") == 0)
        return ALL_SECTIONS;
    guint bits = 0;
    for (int section = 0; section < SECTION_COUNT; section++)
        if (g_ascii_strncasecmp(name, section_names[section], strlen(name)) == 0)
            bits |= 1U << section;
    return bits & (bits - 1) ? 0 : bits;
}

static gboolean parse_sections(char **lists, guint *sections, GError **error)
{
    if (!lists)
        return TRUE;
    *sections = 0;
    g_autofree char *joined = g_strjoinv(",", lists);
    g_auto(GStrv) names = g_strsplit(joined, ",", -1);
    for (char **name = names; *name; name++) {
        if (!*g_strstrip(*name))
            continue;
        if (!section_bits(*name))
            return FAIL_USAGE(error, "unknown section '%s'; choose from " SECTION_LIST, *name);
        *sections |= section_bits(*name);
    }
    return *sections || FAIL_USAGE(error, "--section needs a name; choose from " SECTION_LIST);
}

static int report(int argc, char **argv, struct filter *filter, GError **error)
{
    gboolean json = FALSE;
    gboolean by_total = FALSE;
    g_auto(GStrv) sections = NULL;
    g_autofree char *rows = NULL;
    g_autofree char *stacks = NULL;
    g_autofree char *frames = NULL;
    g_autofree char *kind = NULL;
    g_auto(SearchPaths) search = {0};
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object, with every row", NULL},
        {"section", 's', 0, G_OPTION_ARG_FILENAME_ARRAY, &sections, "Show only: " SECTION_LIST,
         "A,B"},
        {"top", 'n', 0, OPTION_TEXT, &rows, "Rows in each section, or all (5)", "N"},
        {"by-total", 0, 0, G_OPTION_ARG_NONE, &by_total,
         "Rank methods with their callees, not by self time", NULL},
        {"stacks", 0, 0, OPTION_TEXT, &stacks, "Stacks under each row, or all (up to 2)", "N"},
        {"frames", 0, 0, OPTION_TEXT, &frames, "Frames in each stack (3); all includes native ones",
         "N"},
        {"kind", 'k', 0, OPTION_TEXT, &kind, "What the trees weigh, as for export (cpu)", "KIND"},
        {0},
    };
    struct syntax syntax = {.operands = "LOG...",
                            .summary = "Summarises logs; - is standard input.",
                            .options = options,
                            .filter = filter,
                            .search_paths = &search};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    struct report_view view = json ? json_view : text_view;
    if (!paths || !parse_sections(sections, &view.sections, error) ||
        !parse_kind(kind, &view.tree_kind, error) ||
        !parse_count("--top", rows, 1, &view.rows, error) ||
        !parse_count("--stacks", stacks, 0, &view.stacks, error) ||
        !parse_count("--frames", frames, 1, &view.frames, error))
        return STATUS_USAGE;
    view.minor_stacks = stacks != NULL;
    view.to_program = frames == NULL;
    view.by_total = by_total;
    view.names_empty_sections = sections != NULL;
    /* Nearly all waits end in the same native function, which says nothing about them. */
    filter->managed_wall = !json && view.frames != G_MAXUINT;

    struct profile *profile = load_profile(paths, filter, &search, error);
    if (!profile)
        return STATUS_FAILED;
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
