/* Gives each chunk to the log or, under rotate=, to the piece that its epoch belongs in.
 *
 * The piece being written has the log's name. The one before stays open under its final name, as a
 * thread may still commit an event in one of its epochs. */
#ifndef PROFILER_LOG_PIECES_H
#define PROFILER_LOG_PIECES_H

#include "format/chunk.h"
#include "profiler/output.h"

/* Takes over OUTPUT. A regular file gets its opening and its tail file at once, before any event.
 */
bool pieces_start(const struct output *output);

/* For the writer thread. A round's chunks lie between the first two calls; FLUSHED tells that it
 * wrote all that was committed. The second returns false if nothing more can be written or counted.
 */
void pieces_begin_round(struct clock_pair now);
bool pieces_end_round(bool flushed);
void pieces_write(struct chunk chunk, const uint8_t *rows, const uint8_t *marks, uint32_t events);
void pieces_end(void);

/* After the writer has ended, and for the child of a fork. */
void pieces_close(void);
void pieces_abandon(void);

/* Whether events are now being discarded. Any thread. */
bool pieces_have_failed(void);

/* For the agent. The second needs the epoch lock, and a new epoch with that number must follow. */
bool pieces_rotate(void);
bool pieces_are_full(void);
void pieces_cut_before(uint32_t epoch);

#endif
