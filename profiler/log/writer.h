/* The thread that compresses buffers into chunks and hands them to the output.
 *
 * It never calls the runtime or malloc and takes no lock, so it goes on working while the
 * collector has frozen every other thread. */
#ifndef PROFILER_LOG_WRITER_H
#define PROFILER_LOG_WRITER_H

#include "format/ending.h"
#include "profiler/base/checked_fd.h"

#include <stdint.h>

/* They run on the writer's thread. */
struct writer_hooks {
    void (*on_failure)(void);      /* nothing more can be written, nor counted as lost */
    void (*on_epoch_wanted)(void); /* see pieces_want_epoch() */
};

/* Takes over OUTPUT, and starts the pool. */
bool writer_start(const struct output *output, const char *options, struct writer_hooks hooks);

/* Asks for all that is committed to be written at once. Returns a ticket for the next. */
uint64_t writer_request_flush(void);
bool writer_has_flushed(uint64_t ticket);

/* Closes the pool, and waits until all that was committed and the end marker are written, or the
 * output stalls. Takes no lock. */
void writer_finish(struct ending ending);

/* For the child of a fork. */
void writer_abandon(void);

#endif
