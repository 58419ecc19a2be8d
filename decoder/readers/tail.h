/* The tail file that a killed process leaves beside its log; see format/tail.h. */
#ifndef DECODER_READERS_TAIL_H
#define DECODER_READERS_TAIL_H

#include "decoder/model/input.h"
#include "format/facts.h"
#include "format/tail.h"

/* The committed part of a buffer, as the chunk that the writer would have made of it. */
struct tail_chunk {
    struct chunk chunk;
    struct wire_input rows;
    struct wire_input marks;
};

struct tail {
    char *path;            /* null if the log has no name */
    gboolean is_in_memory; /* PATH is a link to there */
    int fd;                /* -1 unless it could be opened */
    gboolean exists;
    gboolean is_live;          /* a process holds it */
    struct tail_header header; /* all 0 unless it has one */

    /* The rest is set by tail_load(). */
    gboolean is_partial; /* the recorder kept some buffers elsewhere */
    gboolean is_damaged; /* some buffers are left out */
    struct tail_checkpoint checkpoint;
    guint64 latest_ticks; /* of any row */
    GArray *chunks;       /* definitions first, and each stream's in order */
    char *bytes;
};

gboolean tail_recognize(struct input *input);

/* If PATH is that of a finished piece, returns the log's own name and sets NUMBER. Otherwise
 * returns a copy of PATH and sets NUMBER to 0. */
char *piece_log_name(const char *path, guint64 *number);

/* Asks whether the process lives, so it must come before the log is read. LOG_PATH may be null. */
struct tail tail_find(const char *log_path);

/* Whether the tail file shows that the piece with those FACTS once had more than its present
 * CHUNKS. */
gboolean tail_knows_more_of(const struct tail *tail, const struct log_facts *facts, guint64 chunks);

/* Takes the buffers that belong in the piece with those facts. Returns null, or why it cannot. */
const char *tail_load(struct tail *tail, const struct log_facts *facts);

/* Drops the rows before POSITION, which are in the log already. Returns FALSE if none is left. */
gboolean tail_chunk_skip(struct tail_chunk *chunk, guint64 position);

void tail_clear(struct tail *tail);

#endif
