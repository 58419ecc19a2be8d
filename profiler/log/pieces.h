/* Gives each chunk to the log or, under rotate=, to the piece that its epoch belongs in.
 *
 * The piece being written has the log's name. The one before stays open under its final name, as a
 * thread may still commit an event in one of its epochs. */
#ifndef PROFILER_LOG_PIECES_H
#define PROFILER_LOG_PIECES_H

#include "profiler/log/sink.h"

/* A regular file gets its opening and its tail file at once. */
extern const struct log_sink pieces_sink;

/* Whether events are now being discarded. Any thread. */
bool pieces_have_failed(void);

/* For the agent. The last needs the epoch lock, and a new epoch with that number must follow. */
bool pieces_rotate(void);
bool pieces_are_full(void);
void pieces_cut_before(uint32_t epoch, uint32_t threads);

#endif
