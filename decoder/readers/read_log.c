#include "decoder/readers/read_log.h"

#include "decoder/model/error.h"
#include "decoder/readers/jitdump.h"
#include "decoder/readers/logprof_log.h"
#include "decoder/readers/perf_map.h"

static gboolean refuse(struct input *input, GError **error)
{
    gsize available;
    input_peek(input, 1, &available);
    if (input->error)
        return FAIL(error, "cannot read %s: %s; give the name of a log file", input->name,
                    g_strerror(input->error));
    if (jitdump_recognize(input) || perf_map_recognize(input))
        return FAIL(error,
                    "%s is not a logprof log but a file for perf; `logprof dump` and `logprof "
                    "check` read it",
                    input->name);
    return FAIL(error, "%s is not a logprof log: %s. Make one with: logprof record -- mono APP.exe",
                input->name, available ? "it does not begin like one" : "it is empty");
}

struct recording *read_open_log(struct input *input, const struct reading *reading, GError **error)
{
    struct recording *recording = recording_new(reading->catalog, input->name);
    if (!(logprof_log_recognize(input) ? logprof_log_read(input, reading, recording, error)
                                       : refuse(input, error)))
        g_clear_pointer(&recording, recording_free);
    return recording;
}

struct recording *read_log(const char *path, const struct reading *reading, GError **error)
{
    struct input input;
    if (!input_open(&input, path, TRUE, error))
        return NULL;
    struct recording *recording = read_open_log(&input, reading, error);
    input_close(&input);
    return recording;
}
