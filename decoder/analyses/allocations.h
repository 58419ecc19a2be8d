/* Sums up allocations, whether each was recorded or only samples of them. */
#ifndef DECODER_ANALYSES_ALLOCATIONS_H
#define DECODER_ANALYSES_ALLOCATIONS_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

struct allocations {
    struct tally *tally;
    const struct filter *filter;
    struct tally *line_samples; /* see allocation_lines.h */
    guint64 line_sample_count;  /* of those that have a line in any frame */
    guint64 sample_count;       /* if not 0, the tally holds estimates from so many samples */
    double rounding_error;      /* in objects; what the last estimate has left for the next */
};

void allocations_init(struct allocations *allocations, struct dispatcher *events,
                      const struct filter *filter, struct tally *tally);
void allocations_clear(struct allocations *allocations);

#endif
