/* Where the writer thread puts its chunks. */
#ifndef PROFILER_LOG_SINK_H
#define PROFILER_LOG_SINK_H

#include "format/chunk.h"
#include "format/ending.h"
#include "profiler/base/checked_fd.h"

/* No event waits longer than this to be written. It is what a kill loses without the tail file. */
enum {
    LOG_LAG_MS = 100
};

struct log_sink {
    /* Takes over OUTPUT, before any event. Fails if memory has run out. */
    bool (*start)(const struct output *output, const char *options);

    /* For the writer thread. A round's chunks lie between the first two calls; FLUSHED tells that
     * it wrote all that was committed. The second returns false if nothing more can be written or
     * counted. */
    void (*begin_round)(struct clock_pair now);
    bool (*end_round)(bool flushed);
    void (*write)(struct chunk chunk, const uint8_t *rows, const uint8_t *marks, uint32_t events);
    void (*end)(struct ending ending);

    /* After the writer has ended, and for the child of a fork. */
    void (*close)(void);
    void (*abandon)(void);
};

#endif
