/* Turns the rows of chunks into events. Definitions stay here. */
#ifndef DECODER_READERS_ROWS_H
#define DECODER_READERS_ROWS_H

#include "decoder/model/event.h"
#include "decoder/readers/clock_map.h"

struct row_reader *row_reader_new(const struct reading *reading, struct recording *recording,
                                  struct clock_map *clock);

/* Also adds to the recording what the rows have left unexplained. */
void row_reader_finish(struct row_reader *reader);

void row_reader_take_schema(struct row_reader *reader, struct wire_input bytes);

/* For each file. MIDWAY is for a later piece without the one before it: streams may begin at any
 * position, until there is damage, and what is restated as open is news. */
void row_reader_start_midway(struct row_reader *reader, gboolean midway);
void row_reader_note_damage(struct row_reader *reader);

/* Returns FALSE at a malformed row. */
gboolean row_reader_read(struct row_reader *reader, const struct chunk *chunk,
                         struct wire_input rows, struct wire_input marks);

/* Where the thread's next chunk should start. */
guint64 row_reader_position(struct row_reader *reader, guint64 thread);

/* Null, or what the log has too many of. */
const char *row_reader_excess(const struct row_reader *reader);

#endif
