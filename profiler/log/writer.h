/* The thread that compresses buffers into chunks and hands them to the output.
 *
 * It never calls the runtime or malloc and takes no lock, so it goes on working while the
 * collector has frozen every other thread. */
#ifndef PROFILER_LOG_WRITER_H
#define PROFILER_LOG_WRITER_H

#include "format/ending.h"
#include "profiler/base/checked_fd.h"
#include "profiler/base/failure.h"
#include "profiler/log/sink.h"

#include <stdint.h>

/* They run on the writer's thread. */
struct writer_hooks {
    void (*on_failure)(void);      /* nothing more can be written, nor counted as lost */
    void (*on_epoch_wanted)(void); /* see pieces_want_epoch() */
};

/* Opens the pool, and takes over OUTPUT, even on failure. */
bool writer_start(const struct log_sink *sink, const struct checked_fd *output,
                  const struct options *options, struct writer_hooks hooks,
                  struct failure *failure);

/* Asks for all that is committed to be written at once. Returns a ticket for
 * writer_has_flushed(). */
uint64_t writer_request_flush(void);
bool writer_has_flushed(uint64_t ticket);

/* Closes the pool, and waits until all that was committed and the end marker are written, or the
 * output stalls. Takes no lock. */
void writer_finish(struct ending ending);

/* After writer_finish(), this tells that the output has stalled. */
bool writer_is_running(void);

/* Frees the writer's memory and the pool's after writer_finish(). Returns false, to be called
 * again, if the writer is still waiting for its output. */
bool writer_release(void);

/* For the child of a fork. */
void writer_abandon(void);

#endif
