/* What the garbage collector reports: its collections, its other pauses, and the heap's segments.
 */
#ifndef DECODER_ANALYSES_COLLECTOR_H
#define DECODER_ANALYSES_COLLECTOR_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

extern const char *const heap_names[HEAP_COUNT];

/* As in the report and in JSON. */
extern const char *const gc_reason_names[GC_REASON_COUNT];

/* The reason that the class of a cell of `triggers` stands for. */
enum gc_reason trigger_reason(const struct symbol *class);

static inline gboolean gc_reason_is_allocation(enum gc_reason reason)
{
    return reason == GC_REASON_ALLOCATION || reason == GC_REASON_LARGE_ALLOCATION;
}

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
    enum gc_reason reason;
    guint64 allocated_bytes;   /* an estimate, since the collection before; or FIELD_ABSENT */
    guint64 trigger;           /* the log's number for what triggered it, or 0 */
    const struct stack *stack; /* of the thread that triggered it, as recorded; null if unknown */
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

    /* Who triggered the collections. A cell has the thread and its stack, which is empty if it is
     * not known, and the reason as its class; see trigger_reason(). Its amounts are the count of
     * collections, all their pauses, and their `allocated_bytes`, which are 0 on Mono. The
     * allocation that triggers a collection is a sample of all allocations, by their bytes. */
    struct tally *triggers;

    GHashTable *trigger_events; /* those of the recording that is being read, by their numbers */
    struct catalog *catalog;
    const struct filter *filter;
};

void collector_init(struct collector *collector, struct dispatcher *events, struct catalog *catalog,
                    const struct filter *filter, struct tally *triggers);

/* Gives the recording's collections their stacks, and adds them to `triggers`. */
void collector_end_recording(struct collector *collector, struct recording *recording);
void collector_clear(struct collector *collector);

#endif
