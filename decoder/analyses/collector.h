/* What the garbage collector reports: its collections, its other pauses, and the heap's segments.
 */
#ifndef DECODER_ANALYSES_COLLECTOR_H
#define DECODER_ANALYSES_COLLECTOR_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

extern const char *const heap_names[HEAP_COUNT];

/* When the pause of a `gc` or `pause` event ended. */
guint64 pause_end_ns(const struct event *event);

/* A pause that crosses an end of the filter's time is cut there, and so are these two times. */
struct collection {
    guint64 time_ns; /* when its pause ended */
    guint64 generation;
    guint64 pause_ns;
    guint64 heap_bytes;
    guint64 heaps[HEAP_COUNT];    /* the size of each, or FIELD_ABSENT */
    guint64 promoted[HEAP_COUNT]; /* the bytes that survived in each, or FIELD_ABSENT */
    gboolean has_shot;
    const struct recording *recording;
};

/* A segment of the large or the pinned object heap. */
struct segment {
    const struct recording *recording;
    guint64 listing; /* the same for the segments that were listed together */
    enum heap heap;
    guint64 address;
    guint64 used;
    guint64 reserved;
};

struct collector {
    GArray *collections;
    GArray *other_pauses; /* those in which no collection ended; they have only their times */
    guint64 other_pauses_ns;
    guint64 paused_ns;     /* in both kinds of pause, which is the total that every view shows */
    struct amounts upkeep; /* pauses that belong to no collection, and are not in that total */
    GArray *segments;      /* as each log last listed them */
    const struct filter *filter;
};

void collector_init(struct collector *collector, struct dispatcher *events,
                    const struct filter *filter);
void collector_clear(struct collector *collector);

#endif
