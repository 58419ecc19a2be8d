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

/* Call this for each file. MIDWAY says that it is a later piece, read without the one before it.
 * Then a stream may begin at any position, and the calls and waits that the piece restates are
 * passed on. */
void row_reader_start_midway(struct row_reader *reader, gboolean midway);

/* From now on only the row that describes the process is taken in. This saves the search for
 * symbols that definitions cause. */
void row_reader_take_only_process(struct row_reader *reader);

/* After damage, a stream that does not begin at position 0 has a gap, even midway. */
void row_reader_note_damage(struct row_reader *reader);

/* Returns FALSE at a malformed row. */
gboolean row_reader_read(struct row_reader *reader, const struct chunk *chunk,
                         struct wire_input rows, struct wire_input marks);

/* Where the thread's next chunk should start. */
guint64 row_reader_position(struct row_reader *reader, guint64 thread);

/* Names what the log has too many of. Returns null if it is within the limits. */
const char *row_reader_excess(const struct row_reader *reader);

#endif
