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

/* Those with samples, heaviest first. */
GArray *rank_threads_by_cpu(const struct profile *profile);

#endif
