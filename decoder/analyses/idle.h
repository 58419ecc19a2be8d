/* Leaves out the time in which the threads of the pool, of the runtime and of libraries wait for
 * work. It would otherwise outweigh all that the program waits for. */
#ifndef DECODER_ANALYSES_IDLE_H
#define DECODER_ANALYSES_IDLE_H

#include "decoder/analyses/topics.h"

/* Each needs the roles of the symbols, and returns the time that it has taken out. The wall samples
 * must still have their native frames. */
guint64 drop_idle_waits(struct tally *waits);
guint64 move_idle_samples(struct tally *wall_samples, struct tally *idle);

/* Whether a blocked thread with the keys of CELL is idle. */
gboolean is_idle_wait(const struct cell *cell);

#endif
