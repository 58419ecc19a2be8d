/* Everything that reports and exports need, summed up from the events of one or more logs. */
#ifndef DECODER_ANALYSES_PROFILE_H
#define DECODER_ANALYSES_PROFILE_H

#include "decoder/analyses/counters.h"
#include "decoder/analyses/handles.h"
#include "decoder/analyses/segments.h"
#include "decoder/heap/shots.h"

enum topic {
    TOPIC_CPU,         /* samples, and the CPU time they stand for */
    TOPIC_WALL,        /* likewise, by the wall clock */
    TOPIC_ALLOCATIONS, /* count and bytes, by class */
    TOPIC_PINNED,      /* likewise, of those on the pinned object heap */
    TOPIC_CALLS,       /* count and self time */
    TOPIC_SPANS,       /* likewise; their names stand in for methods */
    TOPIC_LOCKS,       /* count and wait time, by class */
    TOPIC_EXCEPTIONS,  /* count, by class */
    TOPIC_JIT,         /* count, code bytes and time; the stack is the method, any class a tier */
    TOPIC_UNSAMPLED,   /* CPU time of threads that no sample covers; the stack is empty */
    TOPIC_FINALIZERS,  /* count and time, by class; likewise */
    TOPIC_HANDLES,     /* the count never freed, by class; there is a topic for each type */
    TOPIC_COUNT = TOPIC_HANDLES + HANDLE_TYPE_COUNT
};

extern const char *const heap_names[HEAP_COUNT];

struct collection {
    guint64 time_ns; /* when its pause ended */
    guint64 generation;
    guint64 pause_ns;
    guint64 heap_bytes;
    guint64 heaps[HEAP_COUNT];    /* or FIELD_ABSENT */
    guint64 promoted[HEAP_COUNT]; /* the bytes that survived in each; likewise */
    gboolean has_shot;
    const struct recording *recording;
};

struct domain {
    guint64 number;
    const char *name;
    guint64 load_ns;
    guint64 unload_ns; /* G_MAXUINT64 if it stayed */
};

struct loaded_image {
    const struct image *image;
    guint64 loads;
    guint64 unloads;
};

/* Where a thread was when its log ended. */
struct unfinished {
    const struct thread *thread;
    const struct stack *calls; /* null if none was open */
    const struct symbol *lock; /* null unless it waited for one */
    const struct stack *lock_stack;
    guint64 waited_ns;
};

struct profile {
    struct catalog *catalog;
    const struct filter *filter;
    gboolean heap_only; /* for the caller to set: leaves the tallies empty */
    GPtrArray *recordings;
    struct tally *tallies[TOPIC_COUNT];
    GArray *collections;
    struct amounts other_pauses; /* in which no collection ended */
    GArray *segments;
    struct shots *shots;
    struct handles handles;
    struct counters counters;
    GArray *unfinished; /* the longest waits first */
    GPtrArray *domains;
    GPtrArray *images;
    GPtrArray *untimed_threads;  /* that got no timer, and so no samples */
    guint64 missed_wall_ns;      /* in wall samples that found no room */
    guint64 stack_fallbacks;     /* stacks that took the runtime's slow walker */
    gboolean calls_too_deep;     /* some were left out by calldepth= */
    guint64 allocations_sampled; /* if not 0, allocations are estimates from so many */

    double count_remainder;
    guint settled_threads; /* those of earlier recordings */
    GArray *activities;    /* by thread index */
    GHashTable *live_domains;
    GHashTable *images_by_identity;
};

/* FILTER must outlive the profile. */
struct profile *profile_new(const struct filter *filter);
void profile_free(struct profile *profile);

/* For each log: its events go to the sink, and then its recording is handed over. */
struct event_sink profile_sink(struct profile *profile);
void profile_add_recording(struct profile *profile, struct recording *recording);

/* Applies the filter. Threads may be named late, so this has to wait for the end. */
void profile_finish(struct profile *profile);

gboolean profile_is_complete(const struct profile *profile);

/* The threads that the filter wants. The caller frees the array. */
GPtrArray *profile_threads(const struct profile *profile);

#endif
