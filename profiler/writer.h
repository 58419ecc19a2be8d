/* The thread that compresses buffers into chunks and hands them to the output.
 *
 * It never calls the runtime or malloc and takes no lock, so it goes on working while the
 * collector has frozen every other thread. */
#ifndef PROFILER_WRITER_H
#define PROFILER_WRITER_H

#include "profiler/output.h"

#include <stdint.h>

/* Takes over OUTPUT. ON_FAILURE runs on the writer's thread if the output stops working. */
bool writer_start(struct output *output, void (*on_failure)(void));

/* Asks for all that is committed to be written at once. Returns a ticket for the next. */
uint64_t writer_request_flush(void);
bool writer_has_flushed(uint64_t ticket);

/* Closes the pool, and waits until all that was committed and the end marker are written, or the
 * output stalls. */
void writer_finish(void);

#endif
