/* The reader of logprof's own format. */
#ifndef DECODER_READERS_LOGPROF_LOG_H
#define DECODER_READERS_LOGPROF_LOG_H

#include "decoder/model/event.h"
#include "decoder/model/input.h"
#include "format/facts.h"

/* Also one whose first bytes are damaged. */
gboolean logprof_log_recognize(struct input *input);

/* Without using any of the input up. Fails if the log does not start with its facts. */
gboolean logprof_log_peek_facts(struct input *input, struct log_facts *facts);

/* Reads one log, or consecutive pieces of one. Damage is no error: it goes into the recording's
 * problems. */
struct logprof_log *logprof_log_new(const struct reading *reading, struct recording *recording);
gboolean logprof_log_read(struct logprof_log *log, struct input *input, GError **error);
void logprof_log_finish(struct logprof_log *log);

#endif
