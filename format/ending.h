/* How the process ended: the payload of a log's end marker. Its size is fixed, so that it can be
 * found from the end of the file. When a log is rotated, only its last piece has this payload. */
#ifndef FORMAT_ENDING_H
#define FORMAT_ENDING_H

#include "format/wire.h"

enum ending_cause {
    ENDING_UNKNOWN,
    ENDING_EXIT, /* the program or its runtime chose to end, or stopped the recorder */
    ENDING_SIGNAL,
    ENDING_EXCEPTION, /* one that nothing handled */
    ENDING_CAUSE_COUNT
};

struct ending {
    enum ending_cause cause;
    int signal; /* the one that ended the process, or 0 */
};

enum {
    ENDING_SIZE = 2
};

static inline void ending_encode(struct ending ending, uint8_t out[ENDING_SIZE])
{
    out[0] = (uint8_t)ending.cause;
    out[1] = (uint8_t)ending.signal;
}

static inline struct ending ending_decode(struct wire_input in)
{
    if (in.end - in.at < ENDING_SIZE || in.at[0] >= ENDING_CAUSE_COUNT)
        return (struct ending){.cause = ENDING_UNKNOWN};
    return (struct ending){(enum ending_cause)in.at[0], in.at[1]};
}

#endif
