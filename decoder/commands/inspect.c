/* `dump` and `check`, which read a file without summing it up. */
#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/model/error.h"
#include "decoder/outputs/dump.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/units.h"
#include "decoder/readers/read_log.h"

#include <unistd.h>

enum {
    DEFAULT_DUMP_FRAMES = 3
};

static void event_ignore(const struct event *event, gpointer data)
{
    (void)event;
    (void)data;
}

static void print_verdict(FILE *out, const struct recording *recording)
{
    for (guint i = 0; i < recording->problems->len; i++)
        print_line(out, "%s: %s", recording->path,
                   (const char *)g_ptr_array_index(recording->problems, i));
    if (recording->unknown_events > 0)
        print_line(out, "%s: skipped %s of kinds that only a later logprof knows", recording->path,
                   as_many(recording->unknown_events, "event", "events").text);
}

static int inspect(const char *path, struct dump *dump, GError **error)
{
    struct catalog *catalog = catalog_new();
    struct recording *recording =
        read_log(path, !dump || !isatty(STDOUT_FILENO), catalog,
                 (struct event_sink){dump ? dump_event : event_ignore, dump}, error);
    int status = STATUS_FAILED;
    if (recording) {
        status = recording_is_complete(recording) ? STATUS_DONE : STATUS_INCOMPLETE;
        fflush(stdout);
        print_verdict(dump ? stderr : stdout, recording);
        if (!dump)
            print_line(stdout, "%s: %s, %s of %s over %s", recording->path,
                       status == STATUS_DONE ? "complete" : "incomplete",
                       as_many(recording->event_count, "event", "events").text,
                       as_many(recording->threads->len, "thread", "threads").text,
                       as_time(recording->duration_ns).text);
        recording_free(recording);
    }
    catalog_free(catalog);
    return status;
}

int command_dump(int argc, char **argv, GError **error)
{
    g_autofree char *frames = NULL;
    const GOptionEntry options[] = {
        {"frames", 0, 0, OPTION_TEXT, &frames, "Frames in each stack, or all (3)", "N"},
        {0},
    };
    struct syntax syntax = {.operands = "FILE",
                            .summary = "Prints one event a line: seconds, thread, kind, fields.",
                            .options = options,
                            .most_operands = 1};
    g_autoptr(GString) line = g_string_new(NULL);
    struct dump dump = {stdout, DEFAULT_DUMP_FRAMES, line};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    if (!paths || !parse_count("--frames", frames, 0, &dump.frames, error))
        return STATUS_USAGE;
    return inspect(paths[0], &dump, error);
}

int command_check(int argc, char **argv, GError **error)
{
    struct syntax syntax = {.operands = "FILE",
                            .summary = "Reads a whole log. Exits 0 if it is complete, 3 if not.",
                            .most_operands = 1};
    char **paths = parse_arguments(&syntax, argc, argv, error);
    return paths ? inspect(paths[0], NULL, error) : STATUS_USAGE;
}
