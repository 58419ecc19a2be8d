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

struct heap_request {
    guint earlier;          /* 0 unless two shots are compared */
    gboolean is_from_first; /* the earlier one was given as "first" */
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

static gboolean parse_shots(char *shot, const char *diff, struct heap_request *request,
                            GError **error)
{
    if (shot && diff)
        return FAIL_USAGE(error, "--diff names its own shots; leave --shot out");
    if (shot && !parse_shot(shot, &request->shot))
        return FAIL_USAGE(
            error, "bad value '%s' for --shot; shots are numbered from 1, or are first or last",
            shot);
    if (!diff)
        return TRUE;
    g_auto(GStrv) pair = g_strsplit(diff, ",", -1);
    request->is_from_first = pair[0] && g_ascii_strcasecmp(g_strstrip(pair[0]), "first") == 0;
    return (pair[0] && g_strv_length(pair) == 2 && parse_shot(pair[0], &request->earlier) &&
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
                               ((const struct symbol *)g_ptr_array_index(nearest, i))->source_name);
    (void)FAIL(error, "%s: no '%s' is %s shot %u. The nearest names there: %s",
               shot->recording->path, class, shot->whole ? "alive in" : "in what is left of",
               shot->number, names->str);
}

static void answer(const struct profile *profile, const struct heap_request *request,
                   GError **error)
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

/* The shots of one process have consecutive numbers. */
static const struct heap_shot *first_of_process(const struct shots *shots,
                                                const struct heap_shot *shot)
{
    while (shot->number > 1 && shots_find(shots, shot->number - 1)->recording == shot->recording)
        shot = shots_find(shots, shot->number - 1);
    return shot;
}

/* If several processes have shots, tells which are whose. */
static void note_processes(const struct shots *shots, struct recording *noted)
{
    g_autoptr(GString) list = g_string_new(NULL);
    guint processes = 0;
    for (guint last = shots->list->len; last > 0; processes++) {
        const struct heap_shot *first = first_of_process(shots, shots_find(shots, last));
        g_autofree char *process = describe_process(first->recording);
        g_autofree char *range = first->number == last
                                     ? g_strdup_printf("%u", last)
                                     : g_strdup_printf("%u to %u", first->number, last);
        g_autofree char *entry =
            g_strdup_printf("%s of %s%s", range, process, list->len ? ", " : "");
        g_string_prepend(list, entry);
        last = first->number - 1;
    }
    if (processes > 1)
        recording_add_note(noted, g_strdup_printf("several processes have heap shots, and "
                                                  "--process chooses one: %s",
                                                  list->str));
}

/* For --diff=first,N: the first shot of the process that shot N is of, if shot 1 is of another
 * process of the same recording. Otherwise it is the earlier shot as requested. */
static guint earlier_shot(const struct shots *shots, const struct heap_request *request)
{
    const struct heap_shot *later = shots_find(shots, request->shot);
    if (!request->is_from_first || !later || !*later->recording->id ||
        !g_str_equal(later->recording->id, shots_find(shots, 1)->recording->id) ||
        later->recording->pid == shots_find(shots, 1)->recording->pid)
        return request->earlier;
    return first_of_process(shots, later)->number;
}

/* Otherwise the answer would be that nothing grew. */
static gboolean check_two_shots(const struct shots *shots, const char *path,
                                const struct heap_request *request, GError **error)
{
    const struct heap_shot *later = shots_find(shots, request->shot);
    return later->number != request->earlier ||
           FAIL(error,
                "%s: --diff would compare shot %u with itself; it takes two shots of one process, "
                "as heapshot=1s gives",
                path, later->number);
}

static struct profile *read_shots(char **paths, const struct filter *filter,
                                  const struct search_paths *search,
                                  const struct heap_request *request, GError **error)
{
    struct profile *profile = profile_new_for_heap_shots(filter);
    profile->shots->with_graph[0] = request->earlier;
    profile->shots->with_graph[1] = request->shot;
    read_into_profile(profile, paths, search, error);
    return profile;
}

static int run(char **paths, const struct filter *filter, const struct search_paths *search,
               struct heap_request *request, GError **error)
{
    struct profile *profile = read_shots(paths, filter, search, request, error);
    guint earlier = *error ? request->earlier : earlier_shot(profile->shots, request);
    if (earlier != request->earlier) {
        /* A shot's graph is kept only if its number was known before the logs were read. */
        request->earlier = earlier;
        profile_free(profile);
        profile = read_shots(paths, filter, search, request, error);
    }
    if (!*error && check_shot(profile, paths[0], request->shot, error) &&
        check_shot(profile, paths[0], request->earlier, error) &&
        check_two_shots(profile->shots, paths[0], request, error)) {
        note_processes(profile->shots, g_ptr_array_index(profile->recordings, 0));
        answer(profile, request, error);
    }
    return unload_profile(profile);
}

static int heap(int argc, char **argv, struct filter *filter, GError **error)
{
    struct heap_request request = {.shot = LAST_SHOT,
                                   .view = {.rows = 10, .stacks = 2, .frames = 3}};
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
    struct syntax syntax = {.operands = "LOG...",
                            .summary = "Shows what is alive in a heap shot, and why.",
                            .options = options,
                            .filter = filter,
                            .filters_only_processes = TRUE,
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
    return run(paths, filter, &search, &request, error);
}

int command_heap(int argc, char **argv, GError **error)
{
    struct filter filter = FILTER_NONE;
    int status = heap(argc, argv, &filter, error);
    filter_clear(&filter);
    return status;
}
