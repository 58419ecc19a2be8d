/* Lets the samples of short threads stand for the short threads that no sample hit.
 *
 * The kernel looks at CPU timers only at its tick, so most threads of a millisecond end without a
 * sample. Counting each tick at its length would make up for that on an idle machine. On a busy one
 * it does not: a thread tends to get its CPU just after a tick, and is hit by a quarter as many.
 *
 * So the time itself is kept. A thread's age is its CPU time so far, and ages fall into bands that
 * grow in width. Time that a thread's own samples do not cover waits in its band, and goes to the
 * next sample that any thread takes at such an age. The total is then exact. The shares are fair
 * too, because the scheduler cannot know how long a thread will live: at one age, all are equally
 * likely to be hit.
 *
 * All of this takes no lock, and may be used in a signal handler. */
#ifndef PROFILER_SAMPLING_TIME_POOL_H
#define PROFILER_SAMPLING_TIME_POOL_H

#include <stdatomic.h>
#include <stdint.h>

enum {
    TIME_POOL_BANDS = 8,
    GROWN_AGE_NS = 8000000, /* the last band begins at this age, and has no end */
};

struct time_pool {
    _Atomic int64_t waiting_ns[TIME_POOL_BANDS]; /* negative after advances */
    /* A band takes no more than this. Time that no sample claims for so long is better reported as
     * unsampled than given to some unrelated stack later. */
    _Atomic int64_t band_limit_ns;
};

/* Adds NS to the band of AGE_NS. Returns the part for which there was no room. */
uint64_t time_pool_add(struct time_pool *pool, uint64_t age_ns, uint64_t ns);

/* Adds a thread's CPU time between two ages. Returns the part for which there was no room. */
uint64_t time_pool_add_span(struct time_pool *pool, uint64_t from_age_ns, uint64_t to_age_ns);

/* How much time waits for a sample at that age. */
uint64_t time_pool_peek(const struct time_pool *pool, uint64_t age_ns);

/* Removes the time that waits for a sample at that age, and returns it. If that is less than
 * LEAST_NS, the rest is an advance on time that is added later. */
uint64_t time_pool_take(struct time_pool *pool, uint64_t age_ns, uint64_t least_ns);

/* Returns the weight of a CPU sample at AGE_NS, whose thread had its last at PREVIOUS_AGE_NS. The
 * thread's time in earlier bands stays in the pool.
 *
 * A thread calls this once in the last band, and there gets at least half of GAP_NS, the usual time
 * between samples. That is what it can be expected to leave at its end. Without the advance,
 * threads that run side by side would all leave their time when none is left to take it. */
uint64_t time_pool_weigh(struct time_pool *pool, uint64_t previous_age_ns, uint64_t age_ns,
                         uint64_t gap_ns);

/* Removes all time, and returns it. */
int64_t time_pool_empty(struct time_pool *pool);

#endif
