/* How far a figure may be off by chance. Each cell of a tally has a variance, which follows from
 * the weights of its own events, so that a few heavy samples count as the few that they are.
 *
 * - A sampled allocation adds the variance of its estimate; see allocations.c.
 * - Samples of time divide up a total that was measured. What one part gains, the others lose.
 * - Times that were read from a clock are treated as samples of half a millisecond, which is the
 *   step of the cheap clock for calls and the order of an interruption.
 * - Waits vary as much as the waits at one place differ from each other.
 * - Sampled awaits add the variance of their estimate, and no measured total bounds them.
 * - What is counted exactly has no variance. */
#ifndef DECODER_ANALYSES_NOISE_H
#define DECODER_ANALYSES_NOISE_H

#include "decoder/analyses/filter.h"
#include "decoder/analyses/topics.h"

/* All that a topic has on the chosen threads, before any filter picks some stacks from it. */
struct population {
    struct amounts all;
    gboolean is_measured; /* its time is known without the events, apart from ERROR */
    double error;         /* a variance */
};

static inline double variance_of_sample(guint64 ns)
{
    return (double)ns * (double)ns;
}

/* A wait beyond the limit is the program's doing and not chance, and must not hide itself. */
static inline double variance_of_wait(guint64 ns)
{
    const guint64 limit_ns = 100000000;
    return variance_of_sample(MIN(ns, limit_ns));
}

/* Completes the variances of the cells. Call it once, after the last event and before cells are
 * merged or filtered. */
struct population noise_settle(const struct topic *topic, struct tally *tally,
                               const struct filter *filter, const struct catalog *catalog);

/* The variance of PART, which is a sum of cells. page/diff.js has the same formula. */
double noise_variance(const struct population *population, const struct amounts *part,
                      enum measure measure);

#endif
