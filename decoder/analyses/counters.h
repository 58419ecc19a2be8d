/* The runtime's counters over time. A log has a reading only where the value changed. */
#ifndef DECODER_ANALYSES_COUNTERS_H
#define DECODER_ANALYSES_COUNTERS_H

#include "decoder/analyses/filter.h"
#include "decoder/model/event.h"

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
};

void counters_init(struct counters *counters);
void counters_clear(struct counters *counters);
void counters_take(struct counters *counters, struct catalog *catalog, const struct event *event,
                   const struct filter *filter);

/* Puts the process's and the collector's first, and those that changed before the rest. */
void counters_rank(struct counters *counters);

#endif
