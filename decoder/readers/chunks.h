/* The valid chunks of a log, in order. What lies between them becomes the recording's problems. */
#ifndef DECODER_READERS_CHUNKS_H
#define DECODER_READERS_CHUNKS_H

#include "decoder/model/input.h"
#include "decoder/model/recording.h"
#include "decoder/readers/clock_map.h"

struct chunk_reader {
    struct chunk chunk; /* the one last returned */
    guint64 chunk_offset;
    struct wire_input rows;
    struct wire_input marks;
    guint64 lost_events;
    gboolean is_damaged; /* damage was found anywhere so far */
    gboolean has_ended;

    struct clock_map *clock;
    guint64 valid_end;
    struct input *input;
    struct recording *recording;
    ZSTD_DCtx *zstd;
    GByteArray *unpacked;
    guint64 next_sequence;
};

/* INPUT is just past the preamble. */
void chunk_reader_init(struct chunk_reader *reader, struct input *input,
                       struct recording *recording, struct clock_map *clock);
void chunk_reader_clear(struct chunk_reader *reader);

/* Returns FALSE at the end marker or the end of the input. */
gboolean chunk_reader_next(struct chunk_reader *reader);

/* For a log without its end marker: adds a problem if its last bytes are no whole chunk. */
void chunk_reader_note_torn_end(const struct chunk_reader *reader);

#endif
