/* Collections, summed up by generation. */
#ifndef DECODER_ANALYSES_GC_SUMMARY_H
#define DECODER_ANALYSES_GC_SUMMARY_H

#include "decoder/analyses/profile.h"

struct pause_summary {
    guint64 count;
    guint64 total_ns;
    guint64 longest_ns;
};

enum {
    GENERATION_LIMIT = 3 /* any older generation counts as the last of these */
};

struct gc_summary {
    struct pause_summary by_generation[GENERATION_LIMIT];
    struct pause_summary all;
    guint64 largest_heap_bytes;
    const struct collection *last; /* null if there is none */
};

struct gc_summary gc_summarize(const struct profile *profile);

#endif
