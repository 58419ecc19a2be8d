/* The reader of logprof's own format. */
#ifndef DECODER_READERS_LOGPROF_LOG_H
#define DECODER_READERS_LOGPROF_LOG_H

#include "decoder/model/event.h"
#include "decoder/model/input.h"
#include "format/facts.h"

/* Also recognizes a log whose first bytes are damaged. */
gboolean logprof_log_recognize(struct input *input);

/* Uses none of the input up. Fails if the log does not start with its facts. */
gboolean logprof_log_peek_facts(struct input *input, struct log_facts *facts);

/* Reads a log that is one file. */
gboolean logprof_log_read_whole(struct input *input, const struct reading *reading,
                                struct recording *recording, GError **error);

/* Reads only as far as it takes to fill in what RECORDING says of its process. */
gboolean logprof_log_read_process(struct input *input, const struct reading *reading,
                                  struct recording *recording, GError **error);

/* These read consecutive pieces of a rotated log, one at a time. Damage is no error: it goes into
 * the recording's problems. */
struct logprof_log *logprof_log_new(const struct reading *reading, struct recording *recording);
gboolean logprof_log_read(struct logprof_log *log, struct input *input, GError **error);
void logprof_log_finish(struct logprof_log *log);

#endif
