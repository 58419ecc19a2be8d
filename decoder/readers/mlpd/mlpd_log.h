/* The reader of MLPD, the format of Mono's own log profiler. It yields the same events as logprof's
 * own logs. */
#ifndef DECODER_READERS_MLPD_MLPD_LOG_H
#define DECODER_READERS_MLPD_MLPD_LOG_H

#include "decoder/model/event.h"
#include "decoder/model/input.h"
#include "decoder/readers/mlpd/facts.h"

gboolean mlpd_log_recognize(struct input *input);

/* Damage is no error: it goes into the recording's problems. */
gboolean mlpd_log_read(struct input *input, const struct reading *reading,
                       struct recording *recording, GError **error);

/* Also fills FACTS in, which takes longer, as every record must be measured. */
gboolean mlpd_log_read_with_facts(struct input *input, const struct reading *reading,
                                  struct recording *recording, struct mlpd_facts *facts,
                                  GError **error);

#endif
