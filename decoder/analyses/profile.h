/* Everything that reports and exports need, summed up from the events of one or more logs. */
#ifndef DECODER_ANALYSES_PROFILE_H
#define DECODER_ANALYSES_PROFILE_H

#include "decoder/analyses/allocations.h"
#include "decoder/analyses/awaits.h"
#include "decoder/analyses/collector.h"
#include "decoder/analyses/counters.h"
#include "decoder/analyses/cpu_pressure.h"
#include "decoder/analyses/exception_messages.h"
#include "decoder/analyses/handles.h"
#include "decoder/analyses/loader.h"
#include "decoder/analyses/noise.h"
#include "decoder/analyses/omissions.h"
#include "decoder/analyses/pool_load.h"
#include "decoder/analyses/replay.h"
#include "decoder/analyses/requests.h"
#include "decoder/analyses/tiers.h"
#include "decoder/analyses/topics.h"
#include "decoder/heap/shots.h"

struct profile {
    struct catalog *catalog;
    const struct filter *filter;
    gboolean has_only_heap_shots; /* the other analyses were given no events */
    struct dispatcher *events;    /* a command may subscribe further analyses, before any event */
    GPtrArray *recordings;

    struct tally *tallies[TOPIC_COUNT]; /* null for a topic without metrics */
    GPtrArray *all_tallies;             /* those, and the ones that the analyses below fill */
    struct population populations[TOPIC_COUNT]; /* set by profile_finish() */

    struct allocations allocations;
    struct async_stacks *async_stacks;
    struct awaits awaits;
    struct collector collector;
    struct counters counters;
    struct cpu_pressure cpu_pressure;
    struct exception_messages exception_messages;
    struct handles handles;
    struct loader loader;
    struct locks locks;
    struct omissions omissions;
    struct operation_filter operation_filter;
    struct requests requests;
    struct pool_load pool_load;
    struct tiers tiers;
    struct shots *shots;
    struct replay *replay;
    struct code_groups *groups; /* null until profile_group() has made them */
    GArray *unfinished;         /* struct unfinished, the longest waits first */
    GPtrArray *findings;        /* struct finding; empty until find_problems() has run */
    guint64 recorder_ns; /* the CPU time in the recorder's code, even if its frames are hidden */
    struct tally *idle_wall; /* the idle samples, which still count in their threads' times */
    guint64 idle_wall_ns;    /* what idle.h has taken out of the wall samples */
    guint64 idle_wait_ns;    /* and out of the blocking waits */
};

/* FILTER must outlive the profile. */
struct profile *profile_new(const struct filter *filter);

/* Returns a profile that takes in heap shots and ignores all other events, which is faster. */
struct profile *profile_new_for_heap_shots(const struct filter *filter);

void profile_free(struct profile *profile);

/* For each log: its events go to the sink, and then its recording is handed over. */
struct event_sink profile_sink(struct profile *profile);
void profile_add_recording(struct profile *profile, struct recording *recording);

/* Assigns the roles and applies the filter. Threads may be named late, so this has to wait for the
 * end. */
void profile_finish(struct profile *profile);

/* Then takes out the frames that the filter does not want shown. No total changes. */
void profile_fold(struct profile *profile);

/* Last of all, puts groups in the place of methods and classes, if the filter asks for that. */
void profile_group(struct profile *profile);

gboolean profile_is_complete(const struct profile *profile);

/* The threads that the filter wants. The caller frees the array. */
GPtrArray *profile_threads(const struct profile *profile);

struct tally *profile_tally(const struct profile *profile, const struct metric *metric);

/* Whether there is anything to weigh by METRIC. A log can have a topic's events without their
 * amounts, as when it does not tell compile times. */
gboolean profile_has_data(const struct profile *profile, const struct metric *metric);

/* The first of named_metrics() that has data, or null. */
const struct metric *profile_main_metric(const struct profile *profile);

/* How many samples the topic's figures rest on. Returns 0 if they are exact. */
guint64 profile_sample_count(const struct profile *profile, const struct topic *topic);

/* Whether a topic that can be exact was estimated from samples instead. */
gboolean profile_is_estimated(const struct profile *profile, const struct topic *topic);

/* Whether there are more rethrows than awaits explain, as when a failed Lazy<T> raises its one
 * exception at every use. */
gboolean profile_reuses_exceptions(const struct profile *profile);

#endif
