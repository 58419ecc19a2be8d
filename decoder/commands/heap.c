#include "decoder/outputs/json/heap.h"
#include "decoder/analyses/absence.h"
#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/load.h"
#include "decoder/heap/class_names.h"
#include "decoder/model/error.h"
#include "decoder/outputs/text/heap.h"

enum {
    NEAREST_LIMIT = 5
};

struct request {
    guint earlier; /* 0 unless two shots are compared */
    guint shot;
    const char *class; /* null for all */
    enum class_order order;
    gboolean json;
    struct report_view view;
};

static gboolean parse_shot(char *text, guint *number)
{
    guint64 value;
    g_strstrip(text);
    if (g_ascii_strcasecmp(text, "first") == 0)
        value = 1;
    else if (g_ascii_strcasecmp(text, "last") == 0)
        value = LAST_SHOT;
    else if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &value, NULL))
        return FALSE;
    *number = (guint)value;
    return TRUE;
}

static gboolean parse_shots(char *shot, const char *diff, struct request *request, GError **error)
{
    if (shot && diff)
        return FAIL_USAGE(error, "--diff names its own shots; leave --shot out");
    if (shot && !parse_shot(shot, &request->shot))
        return FAIL_USAGE(
            error, "bad value '%s' for --shot; shots are numbered from 1, or are first or last",
            shot);
    g_auto(GStrv) pair = diff ? g_strsplit(diff, ",", -1) : NULL;
    return !diff ||
           (g_strv_length(pair) == 2 && parse_shot(pair[0], &request->earlier) &&
            parse_shot(pair[1], &request->shot)) ||
           FAIL_USAGE(error,
                      "bad value '%s' for --diff; give two shots, numbered from 1, as in 1,3 or "
                      "first,last",
                      diff);
}

static gboolean parse_order(char *text, enum class_order *order, GError **error)
{
    static const char *const names[] = {[BY_RETAINED] = "retained",
                                        [BY_BYTES] = "own",
                                        [BY_COUNT] = "count",
                                        [BY_GROWTH] = "growth"};
    for (gsize i = 0; text && i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(g_strstrip(text), names[i]) == 0) {
            *order = (enum class_order)i;
            return TRUE;
        }
    }
    return !text ||
           FAIL_USAGE(error, "bad value '%s' for --sort; choose from retained, own, count, growth",
                      text);
}

static gboolean check_shot(const struct profile *profile, const char *path, guint number,
                           GError **error)
{
    guint count = profile->shots->list->len;
    if (count == 0) {
        warn_of_caveats(profile);
        g_autofree char *reason = explain_no_heap_shot(profile);
        return FAIL(error, "%s has no heap shot; %s", path, reason);
    }
    return !number || shots_find(profile->shots, number) ||
           FAIL(error, "%s has no shot %u; choose from 1 to %u", path, number, count);
}

static void refuse_class(const struct heap_shot *shot, const char *class, const GPtrArray *nearest,
                         GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < nearest->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               ((const struct symbol *)g_ptr_array_index(nearest, i))->name);
    (void)FAIL(error, "%s: no '%s' is %s shot %u. The nearest names there: %s",
               shot->recording->path, class, shot->whole ? "alive in" : "in what is left of",
               shot->number, names->str);
}

static void answer(const struct profile *profile, const struct request *request, GError **error)
{
    struct heap_shot *shot = shots_find(profile->shots, request->shot);
    struct heap_shot *earlier = shots_find(profile->shots, request->earlier);
    g_autoptr(GPtrArray) classes = request->class ? classes_named(shot, request->class) : NULL;
    g_autoptr(GPtrArray) nearest =
        classes && classes->len == 0 ? nearest_classes(shot, request->class, NEAREST_LIMIT) : NULL;
    if (nearest)
        refuse_class(shot, request->class, nearest, error);
    if (nearest && !request->json) {
        warn_of_caveats(profile);
        return;
    }

    struct heap_answer found = earlier   ? answer_diff(earlier, shot, classes)
                               : classes ? answer_why(shot, classes)
                                         : answer_overview(profile->shots, shot, request->order);
    if (request->json)
        print_json_heap(stdout, profile, &found, nearest, &request->view);
    else
        print_text_heap(stdout, profile, &found, &request->view);
    heap_answer_clear(&found);
}

static int run(char **paths, const struct search_paths *search, const struct request *request,
               GError **error)
{
    struct filter filter = FILTER_NONE;
    struct profile *profile = profile_new_for_heap_shots(&filter);
    profile->shots->with_graph[0] = request->earlier;
    profile->shots->with_graph[1] = request->shot;
    if (read_into_profile(profile, paths, search, error) &&
        check_shot(profile, paths[0], request->shot, error) &&
        check_shot(profile, paths[0], request->earlier, error))
        answer(profile, request, error);
    return unload_profile(profile);
}

int command_heap(int argc, char **argv, GError **error)
{
    struct request request = {.shot = LAST_SHOT, .view = {.rows = 10, .stacks = 2, .frames = 3}};
    g_auto(SearchPaths) search = {0};
    g_autofree char *shot = NULL;
    g_autofree char *why = NULL;
    g_autofree char *diff = NULL;
    g_autofree char *order = NULL;
    g_autofree char *rows = NULL;
    g_autofree char *stacks = NULL;
    g_autofree char *frames = NULL;
    const GOptionEntry options[] = {
        {"why", 0, 0, OPTION_TEXT, &why, "Show the paths from roots to this class's objects",
         "CLASS"},
        {"diff", 0, 0, OPTION_TEXT, &diff,
         "Show what grew between two shots, as in 1,3 or first,last", "A,B"},
        {"shot", 0, 0, OPTION_TEXT, &shot, "The shot, from 1 (last)", "N"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &request.json, "Print one JSON object, with every row",
         NULL},
        {"sort", 0, 0, OPTION_TEXT, &order,
         "Rank classes by retained, own, count or growth (retained)", "KEY"},
        {"top", 'n', 0, OPTION_TEXT, &rows,
         "Rows in each table; all also shows long paths whole (10)", "N"},
        {"stacks", 0, 0, OPTION_TEXT, &stacks,
         "Allocating stacks under each class, or all (up to 2)", "N"},
        {"frames", 0, 0, OPTION_TEXT, &frames, "Frames in each stack, or all (3)", "N"},
        {0},
    };
    struct syntax syntax = {
        .operands = "LOG...",
        .summary =
            "Shows what is alive in a heap shot, and why. Several logs are the pieces of one run.",
        .options = options,
        .search_paths = &search};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    request.view.rows = request.json ? G_MAXUINT : request.view.rows;
    if (!paths || !parse_shots(shot, diff, &request, error) ||
        !parse_order(order, &request.order, error) ||
        !parse_count("--top", rows, 1, &request.view.rows, error) ||
        !parse_count("--stacks", stacks, 0, &request.view.stacks, error) ||
        !parse_count("--frames", frames, 1, &request.view.frames, error))
        return STATUS_USAGE;
    g_autofree char *class = why ? g_utf8_make_valid(g_strstrip(why), -1) : NULL;
    request.class = class;
    request.view.minor_stacks = stacks != NULL;
    request.view.to_program = frames == NULL;
    return run(paths, &search, &request, error);
}
