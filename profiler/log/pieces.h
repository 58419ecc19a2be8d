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

bool pieces_rotate(void);

/* A new epoch is wanted when a piece is full. One is also wanted after chunks were left out, as
 * later chunks of their epoch may depend on their definitions. */
bool pieces_want_epoch(void);

/* Tells which epoch will meet that want. Needs the epoch lock, and that epoch must follow. */
void pieces_expect_epoch(uint32_t epoch, uint32_t threads);

#endif
