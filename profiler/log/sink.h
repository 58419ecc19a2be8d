/* Where the writer thread puts its chunks. */
#ifndef PROFILER_LOG_SINK_H
#define PROFILER_LOG_SINK_H

#include "format/chunk.h"
#include "format/ending.h"
#include "format/files/log_kind.h"
#include "profiler/base/checked_fd.h"
#include "profiler/options/options.h"

/* No event waits longer than this to be written. It is what a kill loses without the tail file. */
enum {
    LOG_LAG_MS = 100
};

struct log_sink {
    enum log_kind kind; /* of the files that it writes */

    /* Takes over OUTPUT, before any event. It does so even if it fails, which it does if memory has
     * run out. */
    bool (*start)(const struct checked_fd *output, const struct options *options);

    /* The next four are for the writer thread. It calls write() for each chunk of a round, between
     * begin_round() and end_round(). FLUSHED tells that the round wrote all that was committed.
     * end_round() returns false if nothing more can be written or counted. */
    void (*begin_round)(struct clock_pair now);
    void (*write)(struct chunk chunk, const uint8_t *rows, const uint8_t *marks, uint32_t events);
    bool (*end_round)(bool flushed);
    void (*end)(struct ending ending);

    /* Closes the output, and waits for its command. Calls no malloc, and may be repeated. */
    void (*close)(void);

    /* Frees what start() has allocated, even if it failed. */
    void (*release)(void);

    /* Closes the descriptors without waiting, as the child of a fork must. */
    void (*abandon)(void);
};

#endif
