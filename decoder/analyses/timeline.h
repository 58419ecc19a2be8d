/* Stretches of time on threads, kept one by one. Memory is bounded: a category that has too many
 * keeps its longest. */
#ifndef DECODER_ANALYSES_TIMELINE_H
#define DECODER_ANALYSES_TIMELINE_H

#include "decoder/analyses/profile.h"

enum category {
    CATEGORY_CALL,
    CATEGORY_SPAN,
    CATEGORY_LOCK,
    CATEGORY_FINALIZER,
    CATEGORY_JIT,
    CATEGORY_EXCEPTION, /* they have no length */
    CATEGORY_GC,
    CATEGORY_CPU, /* a frame that consecutive samples share */
    CATEGORY_WALL,
    CATEGORY_COUNT
};

struct slice {
    const struct thread *thread;
    const struct symbol *name;
    guint64 start_ns;
    guint64 end_ns;
    guint64 opened; /* these two order what the clock cannot */
    guint64 closed;
    enum category category;
};

struct slice_list {
    GArray *slices;
    guint64 shortest_ns; /* any shorter one was dropped */
    guint64 dropped;
};

struct timeline {
    struct slice_list lists[CATEGORY_COUNT];
    struct catalog *catalog;
    const struct filter *filter;
    gboolean is_bounded;
    guint64 step;
    GPtrArray *threads; /* what is open on each, by index */
    struct stack_filter *stack_filter;
};

/* With a GRANULARITY_NS other than FIELD_ABSENT, it drops just the slices shorter than that. */
struct timeline *timeline_new(struct profile *profile, guint64 granularity_ns);
void timeline_free(struct timeline *timeline);

struct event_sink timeline_sink(struct timeline *timeline);

/* Closes what is open, and applies the filter on threads. Returns the slices of the categories
 * whose bits are in WANTED: by thread, and then in the order in which they open. */
GArray *timeline_finish(struct timeline *timeline, guint wanted);

#endif
