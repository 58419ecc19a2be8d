/* The durations of many requests, in bounded memory. Figures are exact for up to 1,000 of them, and
 * otherwise within 1%. */
#ifndef DECODER_ANALYSES_LATENCIES_H
#define DECODER_ANALYSES_LATENCIES_H

#include <glib.h>

struct latencies {
    guint64 count;
    guint64 shortest_ns;
    guint64 longest_ns;
    GArray *exact;   /* guint64, in rising order; null once there are too many */
    guint64 *counts; /* by step, from then on */
};

/* A struct latencies starts as all 0. */
void latencies_clear(struct latencies *latencies);
void latencies_add(struct latencies *latencies, guint64 ns);

/* The shortest duration that PERCENT of the requests did not exceed. Returns 0 without any. */
guint64 latencies_percentile(const struct latencies *latencies, guint percent);

/* The duration at that place in rising order, counted from 1. Beyond the last, it is the longest.
 */
guint64 latencies_at_rank(const struct latencies *latencies, guint64 rank);

/* Numbers durations so that each doubling has 2 to the power of BITS steps. */
guint latency_step(guint64 ns, guint bits);

struct latency_bin {
    guint64 from_ns;
    guint64 to_ns; /* the next bin's FROM_NS */
    guint64 count;
};

/* Returns the bins from the shortest duration's to the longest's, empty ones included. Each
 * doubling has 2 to the power of BITS of them, and BITS is at most 6. The caller frees the array.
 */
GArray *latencies_histogram(const struct latencies *latencies, guint bits);

#endif
