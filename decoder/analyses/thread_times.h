/* Sampled time by thread. */
#ifndef DECODER_ANALYSES_THREAD_TIMES_H
#define DECODER_ANALYSES_THREAD_TIMES_H

#include "decoder/analyses/profile.h"

struct thread_time {
    const struct thread *thread; /* null if it has no time at all */
    guint64 cpu_ns;
    guint64 unsampled_ns;
    guint64 wall_ns;
    gboolean lacked_timer;
};

/* By thread index. The caller frees it. */
struct thread_time *thread_times(const struct profile *profile);

/* The time of a pool of threads, or of a thread that is in none; see thread_pools.h. */
struct pool_time {
    const char *name;
    guint size;
    const struct recording *recording; /* of its first thread; the others ran the same program */
    guint64 cpu_ns;
    guint64 unsampled_ns;
    guint64 wall_ns;
};

/* Returns an array of struct pool_time, with the most sampled CPU time first. */
GArray *rank_pools_by_cpu(const struct profile *profile);

#endif
