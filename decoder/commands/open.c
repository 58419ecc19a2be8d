#include "decoder/commands/arguments.h"
#include "decoder/commands/browser.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/export.h"
#include "decoder/commands/private_pages.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"

#include <unistd.h>

static void show_page(const char *page, GError **error)
{
    print_line(stdout, "%s", page);
    fflush(stdout);
    g_autoptr(GError) problem = NULL;
    if (!has_browser())
        print_line(stderr,
                   "logprof: there is no browser here, as none of BROWSER, DISPLAY and "
                   "WAYLAND_DISPLAY is set. Copy %s to your own machine, with scp for example, and "
                   "open it there. It holds source and the program's arguments; for a page to "
                   "share, use `logprof export`",
                   page);
    else if (!show_in_browser(page, &problem))
        (void)FAIL(error, "%s; set BROWSER to a browser's command, or open %s yourself",
                   problem->message, page);
}

static int open_logs(int argc, char **argv, struct filter *filter, GError **error)
{
    g_autofree char *metric_name = NULL;
    g_auto(GStrv) source_folders = NULL;
    g_auto(SearchPaths) search = {0};
    const GOptionEntry options[] = {
        {"kind", 'k', 0, OPTION_TEXT, &metric_name, "What is shown first, as for export", "KIND"},
        SOURCE_OPTION(&source_folders),
        {0},
    };
    struct syntax syntax = {
        .operands = "LOG...",
        .summary = "Shows logs in the browser, with their source; - is standard input.\n"
                   "The page is a file that only you can read, and its path is printed.\n"
                   "The browser is the command in BROWSER, or else the desktop's.",
        .options = options,
        .filter = filter,
        .search_paths = &search};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    struct export export = {.with_arguments = TRUE,
                            .with_source = !filter->grouping,
                            .source_folders = source_folders,
                            .search = &search,
                            .messages = stderr};
    if (!paths || !parse_metric(metric_name, &export.metric, error) ||
        !check_source_folders(source_folders, error))
        return STATUS_USAGE;
    g_autofree char *page = create_private_page(paths[0], error);
    if (!page)
        return STATUS_FAILED;
    int status = export_page(paths, filter, &export, page, error);
    if (*error) {
        unlink(page);
        return status;
    }
    remove_old_pages(page);
    show_page(page, error);
    return status;
}

int command_open(int argc, char **argv, GError **error)
{
    struct filter filter = FILTER_NONE;
    int status = open_logs(argc, argv, &filter, error);
    filter_clear(&filter);
    return status;
}
