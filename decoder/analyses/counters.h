/* The runtime's counters over time. A log has a reading only where the value changed. */
#ifndef DECODER_ANALYSES_COUNTERS_H
#define DECODER_ANALYSES_COUNTERS_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

struct counter_reading {
    guint64 time_ns;
    double value;
};

struct counter {
    const struct recording *recording;
    const char *section;
    const char *name;
    enum counter_unit unit;
    GArray *readings; /* never empty; the first may be from before the filter's time */
};

struct counters {
    GPtrArray *list;

    GHashTable *set;
    struct catalog *catalog;
    const struct filter *filter;
};

void counters_init(struct counters *counters, struct dispatcher *events, struct catalog *catalog,
                   const struct filter *filter);
void counters_clear(struct counters *counters);

/* Puts the counters that changed first. Among equals, the process's lead, and then the collector's.
 */
void counters_rank(struct counters *counters);

#endif
