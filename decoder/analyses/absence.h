/* Why a profile has none of something, and what would record it. All outputs ask here, so that none
 * advises an option that was on, or denies what a filter hides. The caller frees each text. */
#ifndef DECODER_ANALYSES_ABSENCE_H
#define DECODER_ANALYSES_ABSENCE_H

#include "decoder/analyses/profile.h"

/* Whether the logs are known to have been recorded without the topic's option. */
gboolean topic_was_off(const struct profile *profile, const struct topic *topic);

/* Each returns a clause that can follow a semicolon. This one is for a topic without data. */
char *explain_empty_topic(const struct profile *profile, const struct topic *topic);

/* For a profile in which no topic has stacks. */
char *explain_no_stacks(const struct profile *profile);

/* For a profile without a heap shot. */
char *explain_no_heap_shot(const struct profile *profile);

/* Returns a sentence, for a heap shot of RECORDING that lacks its objects' allocation stacks. */
const char *explain_no_origins(const struct recording *recording);

/* Returns null unless --route or --request has matched no request. The caller frees the text. */
char *explain_unmatched_requests(const struct profile *profile);

#endif
