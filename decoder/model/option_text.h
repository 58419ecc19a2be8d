/* Derives the settings of a log that does not state them from the text of its options. The readers
 * of older logs and of MLPD both use this. */
#ifndef DECODER_MODEL_OPTION_TEXT_H
#define DECODER_MODEL_OPTION_TEXT_H

#include "decoder/model/recording.h"

/* Replaces the recording's settings by those few that the decoder needs, as far as `options` names
 * them. */
void derive_settings(struct recording *recording, struct catalog *catalog);

/* Adds the options that logprof has on by default, unless `options` turns them off. */
void derive_default_settings(struct recording *recording, struct catalog *catalog);

#endif
