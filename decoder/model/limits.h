/* What the decoder refuses, beyond the limits of the formats. All are far above what real programs
 * bring, and keep a small file that compresses well from taking all memory. docs/log-format.md
 * lists them. */
#ifndef DECODER_MODEL_LIMITS_H
#define DECODER_MODEL_LIMITS_H

enum {
    STACK_DEPTH_LIMIT = 2000000,
    STACK_COUNT_LIMIT = 100000000,
    NAME_COUNT_LIMIT = 20000000,
    THREAD_COUNT_LIMIT = 20000000,
    OPEN_EPOCH_LIMIT = 200000,
    STOP_COUNT_LIMIT = 1000000,
    TAIL_SIZE_LIMIT = 2000000000,
};

#endif
