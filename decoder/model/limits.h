/* What the decoder refuses, beyond the limits of the formats. All are far above what real programs
 * bring, and keep a small file that compresses well from taking all memory. docs/log-format.md
 * lists them. */
#ifndef DECODER_MODEL_LIMITS_H
#define DECODER_MODEL_LIMITS_H

#include "decoder/model/catalog.h"

enum {
    STACK_DEPTH_LIMIT = 2000000,
    STACK_COUNT_LIMIT = 100000000,
    NAME_COUNT_LIMIT = 20000000,
    THREAD_COUNT_LIMIT = 20000000,
    OPEN_EPOCH_LIMIT = 200000,
    STOP_COUNT_LIMIT = 1000000,
    LABEL_AND_SETTING_LIMIT = 10000,
    TAIL_SIZE_LIMIT = 2000000000,
};

/* Names what the catalog has too many of. Returns null if it is within the limits. */
static inline const char *catalog_excess(const struct catalog *catalog)
{
    return catalog->greatest_depth > STACK_DEPTH_LIMIT  ? "a stack of over 2,000,000 frames"
           : catalog->stacks->len > STACK_COUNT_LIMIT   ? "over 100,000,000 distinct stacks"
           : catalog->symbols->len > NAME_COUNT_LIMIT   ? "over 20,000,000 names"
           : catalog->thread_count > THREAD_COUNT_LIMIT ? "over 20,000,000 threads"
                                                        : NULL;
}

#endif
