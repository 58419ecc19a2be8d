/* How well the requests whose awaits were recorded stand for all.
 *
 * The weights of sampled awaits are right on average, but can be far off in one log. Every request
 * tells whether it spent time awaiting, so the weights are corrected until the sampled ones among
 * those add up to all of them. The others can await too, as beneath Task.Result, and keep their
 * weights. */
#ifndef DECODER_ANALYSES_AWAIT_COVERAGE_H
#define DECODER_ANALYSES_AWAIT_COVERAGE_H

#include "decoder/analyses/request.h"

struct request_sums {
    double count;
    double ns;
};

struct await_coverage {
    struct request_sums actual;
    struct request_sums weighted;
};

static inline void request_sums_add(struct request_sums *sums, struct request_sums more,
                                    double factor)
{
    sums->count += factor * more.count;
    sums->ns += factor * more.ns;
}

static inline void await_coverage_add(struct await_coverage *coverage,
                                      const struct request *request)
{
    struct request_sums one = {1, (double)request->duration_ns};
    double weight = (double)request->await_weight;
    request_sums_add(&coverage->actual, one, request->parts_ns[PART_AWAITING] > 0 ? 1 : weight);
    request_sums_add(&coverage->weighted, one, weight);
}

/* The factors for the counts and times of awaits. They are 1 if all were recorded, or none. */
static inline struct request_sums await_correction(const struct await_coverage *coverage)
{
    const struct request_sums *weighted = &coverage->weighted;
    return (struct request_sums){weighted->count > 0 ? coverage->actual.count / weighted->count : 1,
                                 weighted->ns > 0 ? coverage->actual.ns / weighted->ns : 1};
}

#endif
