/* MLPD's counters, whose values are mostly changes from the last. */
#ifndef DECODER_READERS_MLPD_COUNTERS_H
#define DECODER_READERS_MLPD_COUNTERS_H

#include "decoder/readers/mlpd/translator.h"

GHashTable *mlpd_counters_new(void);

/* For MLPD_COUNTERS and MLPD_COUNTER_VALUES. */
void mlpd_counters_take(GHashTable *counters, struct translator *translator,
                        const struct record *record);

#endif
