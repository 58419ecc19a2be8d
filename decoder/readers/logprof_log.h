/* The reader of logprof's own format. */
#ifndef DECODER_READERS_LOGPROF_LOG_H
#define DECODER_READERS_LOGPROF_LOG_H

#include "decoder/model/event.h"
#include "decoder/readers/input.h"

gboolean logprof_log_recognize(struct input *input);

/* Damage is no error: it goes into the recording's problems. */
gboolean logprof_log_read(struct input *input, const struct reading *reading,
                          struct recording *recording, GError **error);

#endif
