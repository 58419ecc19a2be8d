#include "decoder/readers/read_log.h"

#include "decoder/model/error.h"
#include "decoder/readers/logprof_log.h"

static gboolean refuse(struct input *input, GError **error)
{
    gsize available;
    input_peek(input, 1, &available);
    if (input->error)
        return FAIL(error, "cannot read %s: %s; give the name of a log file", input->name,
                    g_strerror(input->error));
    return FAIL(error, "%s is not a logprof log: %s. Make one with: logprof record -- mono APP.exe",
                input->name, available ? "it does not begin like one" : "it is empty");
}

struct recording *read_log(const char *path, gboolean show_progress, struct catalog *catalog,
                           struct event_sink sink, GError **error)
{
    struct input input;
    if (!input_open(&input, path, show_progress, error))
        return NULL;
    struct recording *recording = recording_new(catalog, input.name);
    gboolean read = logprof_log_recognize(&input)
                        ? logprof_log_read(&input, catalog, recording, sink, error)
                        : refuse(&input, error);
    input_close(&input);
    if (!read)
        g_clear_pointer(&recording, recording_free);
    return recording;
}
