/* Collections, summed up by generation. */
#ifndef DECODER_ANALYSES_GC_SUMMARY_H
#define DECODER_ANALYSES_GC_SUMMARY_H

#include "decoder/analyses/profile.h"

enum {
    GENERATION_LIMIT = 3, /* any older generation counts as the last of these */
    PERCENTILE_COUNT = 3,
    LONGEST_COUNT = 3,
};
extern const guint percentiles[PERCENTILE_COUNT];

struct pause_summary {
    guint64 count;
    guint64 total_ns;
    guint64 longest_ns;
    guint64 percentile_ns[PERCENTILE_COUNT]; /* for each of `percentiles`, by nearest rank */
};

/* Any collection here may be null. */
struct gc_summary {
    struct pause_summary by_generation[GENERATION_LIMIT];
    struct pause_summary all;
    guint64 by_reason[GC_REASON_COUNT]; /* counts of collections */
    guint64 with_stack_count;
    const struct collection *longest[LONGEST_COUNT];
    const struct collection *last;
    const struct collection *last_with_heaps;
    guint64 largest_heap_bytes;
    guint64 elapsed_ns;
    guint64 allocated_per_second; /* bytes, while allocations were recorded */
};

struct gc_summary gc_summarize(const struct profile *profile);

#endif
