#include "decoder/readers/chunks.h"

#include <inttypes.h>
#include <string.h>

enum finding {
    FOUND_CHUNK,
    FOUND_DAMAGE,
    FOUND_NOTHING
};

void chunk_reader_init(struct chunk_reader *reader, struct input *input,
                       struct recording *recording, struct clock_map *clock)
{
    *reader = (struct chunk_reader){.input = input,
                                    .recording = recording,
                                    .clock = clock,
                                    .zstd = ZSTD_createDCtx(),
                                    .unpacked = g_byte_array_sized_new(1)};
    if (!reader->zstd)
        g_error("out of memory");
}

void chunk_reader_clear(struct chunk_reader *reader)
{
    g_byte_array_unref(reader->unpacked);
    ZSTD_freeDCtx(reader->zstd);
}

/* Passes over at least one byte, up to where a marker may begin. */
static void skip_to_marker(struct input *input, const guint8 *bytes, gsize available)
{
    const guint8 *marker = memmem(bytes + 1, available - 1, CHUNK_MARKER, CHUNK_MARKER_SIZE);
    input_skip(input, marker ? (gsize)(marker - bytes) : available - (CHUNK_MARKER_SIZE - 1));
}

static enum finding read_chunk(struct chunk_reader *reader)
{
    struct input *input = reader->input;
    struct chunk *chunk = &reader->chunk;
    gsize available;
    const guint8 *bytes = input_peek(input, CHUNK_HEADER_SIZE, &available);
    gsize size = CHUNK_HEADER_SIZE;
    if (available >= size) {
        if (!chunk_read_header(chunk, bytes)) {
            skip_to_marker(input, bytes, available);
            return FOUND_DAMAGE;
        }
        size += chunk->stored_size;
        bytes = input_peek(input, size, &available);
    }
    reader->chunk_offset = input->offset;
    input_skip(input, MIN(size, available));
    if (available < size)
        return FOUND_NOTHING;

    g_byte_array_set_size(reader->unpacked, (guint)(chunk->rows_size + chunk->marks_size));
    guint8 *payload = reader->unpacked->data;
    /* Sequence numbers have 32 bits and wrap around, so half of them count as being in the past. */
    guint32 ahead = (guint32)(chunk->sequence - reader->next_sequence);
    gboolean is_repeat = ahead > G_MAXINT32;
    if (is_repeat || !chunk_unpack(chunk, bytes + CHUNK_HEADER_SIZE, reader->zstd, payload))
        return FOUND_DAMAGE;
    reader->rows = (struct wire_input){payload, payload + chunk->rows_size};
    reader->marks = (struct wire_input){reader->rows.end, reader->rows.end + chunk->marks_size};
    return FOUND_CHUNK;
}

static double latest_seconds(const struct chunk_reader *reader)
{
    return (double)clock_map_latest(reader->clock) / 1e9;
}

void chunk_reader_note_torn_end(const struct chunk_reader *reader)
{
    const struct input *input = reader->input;
    if (!input->error && input->offset > reader->valid_end)
        recording_add_problem(reader->recording,
                              "the last %" PRIu64 " bytes, from byte %" PRIu64
                              ", are cut off or damaged",
                              input->offset - reader->valid_end, reader->valid_end);
}

static void note_trailing_bytes(const struct chunk_reader *reader)
{
    gsize available;
    input_peek(reader->input, 1, &available);
    if (available > 0)
        recording_add_problem(reader->recording,
                              "data after the end marker, from byte %" PRIu64
                              ", was not read; give each log as a file of its own",
                              reader->input->offset);
}

gboolean chunk_reader_next(struct chunk_reader *reader)
{
    guint64 valid_end = reader->valid_end = reader->input->offset;
    enum finding finding;
    while ((finding = read_chunk(reader)) == FOUND_DAMAGE)
        continue;
    if (finding == FOUND_NOTHING) {
        if (reader->input->error)
            recording_add_problem(reader->recording, "reading failed at byte %" PRIu64 ": %s",
                                  reader->input->offset, reader->input->error);
        return FALSE;
    }

    double before = latest_seconds(reader);
    clock_map_add(reader->clock, reader->chunk.written);
    guint64 missing = (guint32)(reader->chunk.sequence - reader->next_sequence);
    gboolean follows_damage = missing > 0 || reader->chunk_offset > valid_end;
    reader->is_damaged |= follows_damage;
    if (follows_damage)
        recording_add_problem(reader->recording,
                              "damaged from byte %" PRIu64 " to byte %" PRIu64 ": %" PRIu64
                              " %s written between %.3f s and %.3f s missing",
                              valid_end, reader->chunk_offset, missing,
                              missing == 1 ? "chunk" : "chunks", before, latest_seconds(reader));
    reader->next_sequence = reader->chunk.sequence + 1;
    reader->lost_events = reader->chunk.lost_events;
    reader->has_ended = reader->chunk.kind == CHUNK_END;
    if (reader->has_ended)
        note_trailing_bytes(reader);
    return !reader->has_ended;
}
