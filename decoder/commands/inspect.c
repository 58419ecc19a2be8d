/* `dump` and `check`, which read a file without summing it up. */
#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/dump.h"
#include "decoder/outputs/units.h"
#include "decoder/readers/read_log.h"
#include "decoder/readers/readers.h"

#include <unistd.h>

enum {
    DEFAULT_DUMP_FRAMES = 3
};

static void event_ignore(const struct event *event, gpointer data)
{
    (void)event;
    (void)data;
}

static void print_findings(FILE *out, const char *path, GPtrArray *sentences)
{
    g_autofree char *lead = g_strconcat(path, ": ", NULL);
    fflush(stdout);
    print_sentences(out, lead, g_ptr_array_ref(sentences));
}

/* DUMP is null for `check`. */
static int inspect_log(struct input *input, struct dump *dump, const struct search_paths *search,
                       GError **error)
{
    struct reading reading = {catalog_new(), {dump ? dump_event : event_ignore, dump}, search};
    struct recording *recording = read_open_log(input, &reading, error);
    int status = STATUS_FAILED;
    if (recording) {
        status = recording_is_complete(recording) ? STATUS_DONE : STATUS_INCOMPLETE;
        print_findings(dump ? stderr : stdout, recording->path, recording->problems);
        print_findings(dump ? stderr : stdout, recording->path, recording->notes);
        if (!dump)
            print_line(stdout, "%s: %s, %s of %s over %s", recording->path,
                       status == STATUS_DONE ? "complete" : "incomplete",
                       as_many(recording->event_count, "event", "events").text,
                       as_many(recording->threads->len, "thread", "threads").text,
                       as_time(recording->duration_ns).text);
        recording_free(recording);
    }
    catalog_free(reading.catalog);
    return status;
}

static int inspect_perf_file(struct input *input, const struct reader *reader, gboolean dump)
{
    struct perf_reading reading = perf_reading_new(dump ? dump_perf_record : NULL, stdout);
    reader->read_perf_records(input, &reading);
    g_autoptr(GPtrArray) mistakes = perf_reading_mistakes(&reading);
    print_findings(dump ? stderr : stdout, input->name, mistakes);
    if (!dump)
        print_line(stdout, "%s: %s %s with %s", input->name,
                   reading.damaged ? "a faulty" : "a usable", reader->format_name,
                   as_many(reading.code_count, "piece of code", "pieces of code").text);
    perf_reading_clear(&reading);
    return reading.damaged ? STATUS_INCOMPLETE : STATUS_DONE;
}

static int inspect(const char *path, struct dump *dump, const struct search_paths *search,
                   GError **error)
{
    struct input input;
    if (!input_open(&input, path, !dump || !isatty(STDOUT_FILENO), error))
        return STATUS_FAILED;
    const struct reader *reader = find_reader(&input);
    int status = reader && reader->read_perf_records
                     ? inspect_perf_file(&input, reader, dump != NULL)
                     : inspect_log(&input, dump, search, error);
    input_close(&input);
    return status;
}

int command_dump(int argc, char **argv, GError **error)
{
    g_autofree char *frames = NULL;
    g_auto(SearchPaths) search = {0};
    const GOptionEntry options[] = {
        {"frames", 0, 0, OPTION_TEXT, &frames, "Frames in each stack, or all (3)", "N"},
        {0},
    };
    struct syntax syntax = {.operands = "FILE",
                            .summary =
                                "Prints a log, a jitdump file or a perf map, one event a line.",
                            .options = options,
                            .search_paths = &search,
                            .most_operands = 1};
    g_autoptr(GString) line = g_string_new(NULL);
    struct dump dump = {stdout, DEFAULT_DUMP_FRAMES, line};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    if (!paths || !parse_count("--frames", frames, 0, &dump.frames, error))
        return STATUS_USAGE;
    return inspect(paths[0], &dump, &search, error);
}

int command_check(int argc, char **argv, GError **error)
{
    g_auto(SearchPaths) search = {0};
    struct syntax syntax = {
        .operands = "FILE",
        .summary = "Reads a log, a jitdump file or a perf map, and names what is wrong with it.\n"
                   "Exits 0 if it is whole, 3 if not.",
        .search_paths = &search,
        .most_operands = 1};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    return paths ? inspect(paths[0], NULL, &search, error) : STATUS_USAGE;
}
