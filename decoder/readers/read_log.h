/* Reads logs in any format that logprof knows, told by their content. */
#ifndef DECODER_READERS_READ_LOG_H
#define DECODER_READERS_READ_LOG_H

#include "decoder/model/event.h"
#include "decoder/readers/input.h"

/* Returns arrays of paths, one for each recording: consecutive pieces of a rotated log make one, in
 * whatever order they were given. The tail file of a log that is given is left out. */
GPtrArray *group_logs(char **paths);

/* Both send the events to the sink and return the recording, which the caller frees after whatever
 * refers to its threads. On failure they return null, and what the sink has made is only fit to be
 * freed. */
struct recording *read_log(const GPtrArray *pieces, const struct reading *reading, GError **error);
struct recording *read_open_log(struct input *input, const struct reading *reading, GError **error);

#endif
