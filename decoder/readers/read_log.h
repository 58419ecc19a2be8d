/* Reads a log in any format that logprof knows, told by its content. */
#ifndef DECODER_READERS_READ_LOG_H
#define DECODER_READERS_READ_LOG_H

#include "decoder/model/event.h"

/* Sends the events to SINK and returns the recording, which the caller frees after whatever refers
 * to its threads. On failure, which comes before any event, returns null. */
struct recording *read_log(const char *path, gboolean show_progress, struct catalog *catalog,
                           struct event_sink sink, GError **error);

#endif
