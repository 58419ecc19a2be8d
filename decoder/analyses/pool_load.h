/* The load on each process's thread pool over time, and the stretches in which the pool starved.
 * This is the runtime's pool of workers. thread_pools.h is about threads that share a name. */
#ifndef DECODER_ANALYSES_POOL_LOAD_H
#define DECODER_ANALYSES_POOL_LOAD_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

enum pool_gauge {
    GAUGE_THREADS,
    GAUGE_BUSY,    /* the threads that have work */
    GAUGE_BLOCKED, /* those of the busy ones that wait */
    GAUGE_QUEUED,  /* the work items that no thread has taken yet */
    GAUGE_COUNT
};

/* They are the keys in JSON too. */
extern const char *const gauge_names[GAUGE_COUNT];

struct pool_levels {
    guint32 of[GAUGE_COUNT];
};

/* Work was queued, while more than half of the threads that had work were blocked. */
struct starvation {
    guint64 start_ns;
    guint64 end_ns;
    struct pool_levels peak;
};

/* Only the filter's time applies, as the figures are of the whole process. */
struct process_pool {
    const struct recording *recording;
    gboolean tells[GAUGE_COUNT]; /* a gauge that the log does not tell is 0 throughout */
    guint64 from_ns;             /* the readings cover the time between these two */
    guint64 to_ns;
    guint64 covered_ns; /* that time, without any in which the recording was stopped */
    guint64 working_ns; /* the part of it in which any thread had work */
    struct pool_levels peak;
    double sums[GAUGE_COUNT]; /* of each level times the nanoseconds for which it held */

    /* The peak of each step of time since FROM_NS, as struct pool_levels. The steps become longer
     * whenever the log outgrows them. */
    GArray *steps;
    guint64 step_ns;

    GArray *starvations; /* only the longest, in the order of falling length */
    guint64 starvation_count;
    guint64 starved_ns;
    struct pool_levels starved_peak;
};

struct pool_load {
    GArray *processes; /* struct process_pool, for each recording that has readings */

    const struct filter *filter;
    struct process_pool current; /* its recording is null before the first reading */
    struct pool_levels levels;
    guint64 since_ns;
    struct starvation open;
};

void pool_load_init(struct pool_load *load, struct dispatcher *events, const struct filter *filter);
void pool_load_clear(struct pool_load *load);

/* The last reading holds until the end of the log. */
void pool_load_end_recording(struct pool_load *load, const struct recording *recording);

static inline double pool_mean(const struct process_pool *pool, enum pool_gauge gauge)
{
    return pool->sums[gauge] / (double)MAX(pool->covered_ns, 1);
}

static inline gboolean pool_tells_starvation(const struct process_pool *pool)
{
    return pool->tells[GAUGE_BLOCKED] && pool->tells[GAUGE_QUEUED];
}

static inline guint32 pool_level_at(const struct process_pool *pool, guint step,
                                    enum pool_gauge gauge)
{
    return g_array_index(pool->steps, struct pool_levels, step).of[gauge];
}

#endif
