/* The slices of a trace: stretches of time on threads, kept one by one. Memory is bounded, as a
 * topic that has too many keeps only its longest. */
#ifndef DECODER_ANALYSES_TIMELINE_H
#define DECODER_ANALYSES_TIMELINE_H

#include "decoder/analyses/profile.h"
#include "decoder/analyses/slices.h"

struct slice_list {
    GArray *slices;
    guint64 shortest_ns; /* any shorter one was dropped */
    guint64 dropped;
};

struct timeline {
    struct slice_list lists[TOPIC_COUNT];
    gboolean is_bounded; /* by the topics' limits, as no granularity was given */

    struct catalog *catalog;
    const struct filter *filter;
    GPtrArray *lanes[TOPIC_COUNT]; /* the open slices of each thread, by its index */
    struct stack_filter *stack_filter;
};

/* Subscribes to the profile's events and intervals. With a GRANULARITY_NS other than FIELD_ABSENT,
 * it drops just the slices shorter than that. */
struct timeline *timeline_new(struct profile *profile, guint64 granularity_ns);
void timeline_free(struct timeline *timeline);

/* Closes what is open. Returns the slices of the WANTED topics, after arrange_slices(). */
GArray *timeline_finish(struct timeline *timeline, topic_set wanted, struct code_groups *groups);

#endif
