/* Reads logs in any format that logprof knows, told by their content. */
#ifndef DECODER_READERS_READ_LOG_H
#define DECODER_READERS_READ_LOG_H

#include "decoder/model/event.h"
#include "decoder/model/input.h"
#include "decoder/readers/log_groups.h"

gboolean log_recognize(struct input *input);

/* These send the events to the sink and return the recording, which the caller frees after whatever
 * refers to its threads. On failure they return null, and what the sink has made is only fit to be
 * freed. */
struct recording *read_log(const struct log_group *group, const struct reading *reading,
                           GError **error);
struct recording *read_named_log(const char *path, const struct reading *reading, GError **error);
struct recording *read_open_log(struct input *input, const struct reading *reading, GError **error);

/* Returns a recording that is only fit to tell which process wrote the log, or null if PATH is not
 * a regular file with a log. Its pid is 0 if the log does not say. */
struct recording *read_process_of(const char *path, struct catalog *catalog);

#endif
