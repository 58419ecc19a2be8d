#include "decoder/readers/read_log.h"

#include "decoder/model/error.h"
#include "decoder/readers/logprof_log.h"
#include "decoder/readers/readers.h"
#include "decoder/readers/tail.h"

static gboolean refuse(struct input *input, GError **error)
{
    gsize available;
    input_peek(input, 1, &available);
    if (input->error)
        return FAIL(error, "cannot read %s: %s; give the name of a log file", input->name,
                    input->error);
    if (tail_recognize(input))
        return FAIL(error,
                    "%s is the tail file of a log; give the log's name, without " TAIL_SUFFIX
                    ", and this is read with it",
                    input->name);
    const struct reader *reader = find_reader(input);
    if (reader && reader->read_perf_records)
        return FAIL(error,
                    "%s is not a logprof log but a file for perf; `logprof dump` and `logprof "
                    "check` read it",
                    input->name);
    return FAIL(error, "%s is not a logprof log: %s. Make one with: logprof record -- mono APP.exe",
                input->name, available ? "it does not begin like one" : "it is empty");
}

static gboolean read_piece(struct logprof_log *log, struct input *input, GError **error)
{
    return logprof_log_recognize(input) ? logprof_log_read(log, input, error)
                                        : refuse(input, error);
}

gboolean log_recognize(struct input *input)
{
    const struct reader *reader = find_reader(input);
    return reader && reader->read_events;
}

struct recording *read_open_log(struct input *input, const struct reading *reading, GError **error)
{
    const struct reader *reader = find_reader(input);
    if (!reader || !reader->read_events) {
        refuse(input, error);
        return NULL;
    }
    struct recording *recording = recording_new(reading->catalog, input->name);
    if (!reader->read_events(input, reading, recording, error))
        g_clear_pointer(&recording, recording_free);
    return recording;
}

/* If the file could not be kept open, rotation may since have given its name to another piece. */
static gboolean open_given(struct input *input, const struct given_log *given, GError **error)
{
    if (given->fd >= 0)
        return input_open_held(input, given->path, given->fd, TRUE, error);
    if (!input_open(input, given->path, TRUE, error))
        return FALSE;
    struct log_facts facts = {0};
    if (!given->facts.piece || (logprof_log_peek_facts(input, &facts) &&
                                facts.run == given->facts.run && facts.piece == given->facts.piece))
        return TRUE;
    input_close(input);
    return FAIL(error,
                "%s was replaced while the logs were read; try again, with a higher `ulimit -n`",
                given->path);
}

static struct recording *read_pieces(const GPtrArray *pieces, const struct reading *reading,
                                     GError **error)
{
    const struct given_log *first = g_ptr_array_index(pieces, 0);
    g_autofree char *name = g_strdup_printf("%s and %u more", first->path, pieces->len - 1);
    struct recording *recording = recording_new(reading->catalog, name);
    struct logprof_log *log = logprof_log_new(reading, recording);
    gboolean succeeded = TRUE;
    for (guint i = 0; succeeded && i < pieces->len; i++) {
        struct input input;
        const struct given_log *piece = g_ptr_array_index(pieces, i);
        recording->piece_path = catalog_text(reading->catalog, piece->path);
        succeeded = open_given(&input, piece, error);
        if (succeeded) {
            succeeded = read_piece(log, &input, error);
            input_close(&input);
        }
    }
    recording->piece_path = NULL;
    logprof_log_finish(log);
    if (!succeeded)
        g_clear_pointer(&recording, recording_free);
    return recording;
}

static struct recording *read_alone(const struct given_log *given, const struct reading *reading,
                                    GError **error)
{
    struct input input;
    if (!open_given(&input, given, error))
        return NULL;
    struct recording *recording = read_open_log(&input, reading, error);
    input_close(&input);
    return recording;
}

struct recording *read_named_log(const char *path, const struct reading *reading, GError **error)
{
    g_autofree char *copy = g_strdup(path);
    return read_alone(&(struct given_log){.path = copy, .fd = -1}, reading, error);
}

struct recording *read_log(const struct log_group *group, const struct reading *reading,
                           GError **error)
{
    struct recording *recording =
        group->logs->len > 1 ? read_pieces(group->logs, reading, error)
                             : read_alone(g_ptr_array_index(group->logs, 0), reading, error);
    for (guint i = 0; recording && i < group->problems->len; i++)
        recording_add_problem(recording, "%s", (const char *)g_ptr_array_index(group->problems, i));
    for (guint i = 0; recording && i < group->notes->len; i++)
        recording_add_note(recording, g_utf8_make_valid(g_ptr_array_index(group->notes, i), -1));
    return recording;
}

static void ignore_event(const struct event *event G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
}

struct recording *read_process_of(const char *path, struct catalog *catalog)
{
    struct input input;
    if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !input_open(&input, path, FALSE, NULL))
        return NULL;
    const struct reading reading = {.catalog = catalog, .sink.take = ignore_event};
    struct log_facts facts;
    struct recording *recording;
    if (logprof_log_peek_facts(&input, &facts)) {
        recording = recording_new(catalog, path);
        if (!logprof_log_read_process(&input, &reading, recording, NULL))
            g_clear_pointer(&recording, recording_free);
    } else {
        recording = read_open_log(&input, &reading, NULL);
    }
    input_close(&input);
    return recording;
}
