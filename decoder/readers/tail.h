/* The tail file that a killed process leaves beside its log; see format/tail.h. */
#ifndef DECODER_READERS_TAIL_H
#define DECODER_READERS_TAIL_H

#include "decoder/readers/input.h"
#include "format/facts.h"
#include "format/tail.h"

/* The committed part of a buffer, as the chunk that the writer would have made of it. */
struct tail_chunk {
    struct chunk chunk;
    struct wire_input rows;
    struct wire_input marks;
};

struct tail {
    char *path; /* null if the log has no name */
    gboolean exists;
    pid_t writer; /* the live process that holds it, -1 for one that cannot be told, or 0 */

    /* The rest is set by tail_load(). */
    gboolean is_sampling;
    gboolean is_partial;
    struct tail_moment moment;
    guint64 latest_ticks; /* of any row */
    GArray *chunks;       /* definitions first, and each stream's in order */
    char *bytes;
};

gboolean tail_recognize(struct input *input);

/* Asks whether the process lives, so it has to come before the log is read. LOG_PATH may be null.
 */
struct tail tail_find(const char *log_path);

/* Takes the buffers that belong in the piece with those facts. Returns null, or why it cannot. */
const char *tail_load(struct tail *tail, const struct log_facts *facts);

/* Drops the rows before POSITION, which are in the log already. Returns FALSE if none is left. */
gboolean tail_chunk_skip(struct tail_chunk *chunk, guint64 position);

void tail_clear(struct tail *tail);

#endif
