#include "tests/fuzz/fuzz.h"

#include "decoder/findings/findings.h"
#include "decoder/heap/class_names.h"
#include "decoder/outputs/export/chrome.h"
#include "decoder/outputs/export/folded.h"
#include "decoder/outputs/export/mlpd.h"
#include "decoder/outputs/export/pprof.h"
#include "decoder/outputs/export/speedscope.h"
#include "decoder/outputs/json/heap.h"
#include "decoder/outputs/json/report.h"
#include "decoder/outputs/text/dump.h"
#include "decoder/outputs/text/heap.h"
#include "decoder/outputs/text/report.h"
#include "decoder/page/page.h"
#include "decoder/readers/read_log.h"
#include "decoder/stock_report/details.h"

#include <glib/gstdio.h>
#include <stdlib.h>

static char *folder;

static void remove_folder(void)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

char *fuzz_file(const char *name, const void *data, size_t size)
{
    if (!folder) {
        g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
        folder = g_dir_make_tmp("logprof-fuzz-XXXXXX", NULL);
        atexit(remove_folder);
    }
    char *path = g_build_filename(folder, name, NULL);
    g_unlink(path);
    g_assert_true(
        g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

FILE *fuzz_nowhere(void)
{
    static FILE *nowhere;
    return nowhere = nowhere ? nowhere : fopen("/dev/null", "we");
}

static const struct report_view view = {.topics = ALL_TOPICS, .rows = 20, .stacks = 2, .frames = 3};

static void print_answer(const struct profile *profile, struct heap_answer answer)
{
    print_text_heap(fuzz_nowhere(), profile, &answer, &view);
    print_json_heap(fuzz_nowhere(), profile, &answer, NULL, &view);
    heap_answer_clear(&answer);
}

static void print_all(struct profile *profile, const struct export *export,
                      const struct export *page)
{
    print_text_report(fuzz_nowhere(), profile, &view);
    struct report_view by_program = view;
    by_program.by_program = by_program.to_program = TRUE;
    print_text_report(fuzz_nowhere(), profile, &by_program);
    print_json_report(fuzz_nowhere(), profile, &view);
    write_chrome(fuzz_nowhere(), profile, export);
    write_page(fuzz_nowhere(), profile, page);
    if (export->metric) {
        write_folded(fuzz_nowhere(), profile, export);
        write_speedscope(fuzz_nowhere(), profile, export);
        write_pprof(fuzz_nowhere(), profile, export);
    }
    struct heap_shot *last = shots_find(profile->shots, LAST_SHOT);
    if (!last)
        return;
    g_autoptr(GPtrArray) classes = nearest_classes(last, "String", 5);
    g_ptr_array_extend_and_steal(classes, classes_named(last, "*object*"));
    print_answer(profile, answer_overview(profile->shots, last, BY_RETAINED));
    print_answer(profile, answer_why(last, classes));
    print_answer(profile, answer_diff(shots_find(profile->shots, 1), last, NULL));
}

/* Printing every event would take most of the time. */
static void dump_some_events(const struct event *event, gpointer dump)
{
    if (event->recording->event_count % 16 == 1)
        dump_event(event, dump);
}

/* The empty folder as sysroot keeps made-up paths away from this machine's libraries. */
static gboolean read_all(char *path, struct profile *profile)
{
    g_autoptr(GPtrArray) groups = group_logs((char *[]){path, NULL});
    struct search_paths search = {folder, NULL};
    struct reading reading = {profile->catalog, profile_sink(profile), &search};
    struct recording *recording = read_log(g_ptr_array_index(groups, 0), &reading, NULL);
    if (!recording)
        return FALSE;
    profile_add_recording(profile, recording);
    profile_finish(profile);
    find_problems(profile, (char *[]){path, NULL}, &search);
    profile_fold(profile);
    return TRUE;
}

/* A pass of its own, as the details use up the heap graphs. */
static void decode_for_stock_tools(char *path)
{
    struct filter filter = FILTER_NONE;
    struct profile *profile = profile_new(&filter);
    profile->shots->with_graph[0] = LAST_SHOT;
    struct details *details = details_new(profile);
    struct export export = {.stream = fuzz_nowhere(), .messages = fuzz_nowhere()};
    prepare_mlpd(profile, &export);
    if (read_all(path, profile))
        write_mlpd(fuzz_nowhere(), profile, &export);
    export.free_state(export.state);
    details_free(details);
    profile_free(profile);
}

void fuzz_decode(char *path)
{
    struct filter filter = FILTER_NONE;
    struct profile *profile = profile_new(&filter);
    profile->shots->with_graph[0] = 1;
    profile->shots->with_graph[1] = LAST_SHOT;
    struct export export = {
        .lines = TRUE, .granularity_ns = FIELD_ABSENT, .messages = fuzz_nowhere()};
    struct export page = export;
    prepare_chrome(profile, &export);
    prepare_page(profile, &page);
    g_autoptr(GString) line = g_string_new(NULL);
    struct dump dump = {fuzz_nowhere(), 3, line};
    subscribe_to_all(profile->events, dump_some_events, &dump);
    if (read_all(path, profile)) {
        export.metric = page.metric = profile_main_metric(profile);
        print_all(profile, &export, &page);
        decode_for_stock_tools(path);
    }
    page.free_state(page.state);
    export.free_state(export.state);
    profile_free(profile);
}
