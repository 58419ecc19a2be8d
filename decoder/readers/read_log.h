/* Reads a log in any format that logprof knows, told by its content. */
#ifndef DECODER_READERS_READ_LOG_H
#define DECODER_READERS_READ_LOG_H

#include "decoder/model/event.h"
#include "decoder/readers/input.h"

/* Both send the events to the sink and return the recording, which the caller frees after whatever
 * refers to its threads. On failure, which comes before any event, they return null. */
struct recording *read_log(const char *path, const struct reading *reading, GError **error);
struct recording *read_open_log(struct input *input, const struct reading *reading, GError **error);

#endif
