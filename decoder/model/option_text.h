/* Settings for a log that does not state them, taken from the text of its options. Only readers
 * call this; it is here because that of MLPD needs it too. */
#ifndef DECODER_MODEL_OPTION_TEXT_H
#define DECODER_MODEL_OPTION_TEXT_H

#include "decoder/model/recording.h"

/* Replaces the recording's settings by those few that the decoder needs, as far as `options` names
 * them. */
void derive_settings(struct recording *recording, struct catalog *catalog);

#endif
