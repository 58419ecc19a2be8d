/* What a reader of the figures has to know: all that is missing, cut or estimated. */
#ifndef DECODER_ANALYSES_CAVEATS_H
#define DECODER_ANALYSES_CAVEATS_H

#include "decoder/analyses/profile.h"

/* Both return an array of sentences that frees them. */

/* Damage and loss; each names its log. */
GPtrArray *profile_problems(const struct profile *profile);

/* Limits that the options or the recorder set on a log that is whole. */
GPtrArray *profile_notes(const struct profile *profile);

#endif
