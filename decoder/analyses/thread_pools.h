/* Threads that do one job, judging by their names. They have the same name, or names that differ
 * only in a number at the end. A thread without a name is like no other. */
#ifndef DECODER_ANALYSES_THREAD_POOLS_H
#define DECODER_ANALYSES_THREAD_POOLS_H

#include "decoder/model/recording.h"

struct thread_pool {
    char *name;         /* has a * for a number that differs, so it is a pattern for --thread */
    GPtrArray *members; /* struct thread; a thread that was renamed may be there under each name */
    guint size;         /* how many different threads those are */
};

enum pool_extent {
    POOL_IN_PROCESS,
    POOL_IN_PROGRAM, /* across the processes that ran the same program */
};

/* Puts each of THREADS into one pool, which may have no other. Returns an array of struct
 * thread_pool that frees them, in the order of their first members. */
GPtrArray *pool_threads(const GPtrArray *threads, enum pool_extent extent);

#endif
