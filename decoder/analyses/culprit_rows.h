/* The figures of a topic's table when its rows are the program's methods. */
#ifndef DECODER_ANALYSES_CULPRIT_ROWS_H
#define DECODER_ANALYSES_CULPRIT_ROWS_H

#include "decoder/analyses/attribution.h"
#include "decoder/analyses/ranking.h"

/* Whether the frames of the topic's stacks are methods that ran, so that one can be to blame. */
gboolean topic_has_culprits(const struct topic *topic);

/* Returns a struct row, without cells, for each of the first LIMIT culprits of TALLY. `self`
 * includes the libraries beneath the method, and `total` the program's other methods too. */
GArray *culprit_rows(const struct topic *topic, const GPtrArray *culprits, guint limit,
                     const struct tally *tally, const struct catalog *catalog);

#endif
