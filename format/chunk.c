#include "format/chunk.h"

#include <string.h>
#include <zlib.h>

/* The header's fields with their sizes, between the marker and the header's own checksum. */
/* clang-format off */
#define HEADER_FIELDS(X) \
    X(kind, 2) X(encoding, 2) X(sequence, 4) X(epoch, 4) X(thread, 4) X(position, 8) \
    X(rows_size, 4) X(marks_size, 4) X(stored_size, 4) X(mark_lead, 4) X(mark_ticks, 8) \
    X(written.ticks, 8) X(written.ns, 8) X(lost_events, 8) X(payload_checksum, 4)
/* clang-format on */

enum {
    CHECKSUM_SIZE = 4,
    CHECKED_SIZE = CHUNK_HEADER_SIZE - CHECKSUM_SIZE,
    SMALLEST_WORTH_COMPRESSING = 64,
};

#define ADD_SIZE(field, size) +(size) /* NOLINT(bugprone-macro-parentheses): a term of a sum */
_Static_assert(CHUNK_MARKER_SIZE HEADER_FIELDS(ADD_SIZE) == CHECKED_SIZE, "CHUNK_HEADER_SIZE");

void log_put_preamble(uint8_t out[LOG_PREAMBLE_SIZE])
{
    wire_put_fixed(mempcpy(out, LOG_MAGIC, LOG_MAGIC_SIZE), LOG_FORMAT_VERSION,
                   LOG_PREAMBLE_SIZE - LOG_MAGIC_SIZE);
}

static void put_header(const struct chunk *chunk, uint8_t *header)
{
    uint8_t *at = mempcpy(header, CHUNK_MARKER, CHUNK_MARKER_SIZE);
#define PUT_FIELD(field, size) at = wire_put_fixed(at, chunk->field, size);
    HEADER_FIELDS(PUT_FIELD)
    wire_put_fixed(at, crc32_z(0, header, CHECKED_SIZE), CHECKSUM_SIZE);
}

bool chunk_read_header(struct chunk *chunk, const uint8_t header[CHUNK_HEADER_SIZE])
{
    if (memcmp(header, CHUNK_MARKER, CHUNK_MARKER_SIZE) != 0)
        return false;
    const uint8_t *at = header + CHUNK_MARKER_SIZE;
#define GET_FIELD(field, size)           \
    chunk->field = wire_fixed(at, size); \
    at += (size);
    HEADER_FIELDS(GET_FIELD)
    return wire_fixed(at, CHECKSUM_SIZE) == crc32_z(0, header, CHECKED_SIZE) &&
           chunk->stored_size <= CHUNK_SIZE_LIMIT &&
           chunk->rows_size + chunk->marks_size <= CHUNK_SIZE_LIMIT;
}

/* Each column gets a zstd frame of its own, because their statistics have nothing in common.
 * Returns the size of both frames, or 0 if compressing gains nothing. */
static size_t compress_columns(const struct chunk *chunk, const uint8_t *rows, const uint8_t *marks,
                               ZSTD_CCtx *zstd, uint8_t *out)
{
    size_t plain_size = chunk->rows_size + chunk->marks_size;
    if (!zstd || plain_size < SMALLEST_WORTH_COMPRESSING)
        return 0;
    size_t room = CHUNK_PACKED_BOUND(plain_size) - CHUNK_HEADER_SIZE;
    int level = chunk->packs_quickly ? CHUNK_QUICK_ZSTD_LEVEL : CHUNK_ZSTD_LEVEL;
    size_t first = ZSTD_compressCCtx(zstd, out, room, rows, chunk->rows_size, level);
    if (ZSTD_isError(first))
        return 0;
    size_t second =
        ZSTD_compressCCtx(zstd, out + first, room - first, marks, chunk->marks_size, level);
    return ZSTD_isError(second) || first + second >= plain_size ? 0 : first + second;
}

size_t chunk_pack(struct chunk *chunk, const uint8_t *rows, const uint8_t *marks, ZSTD_CCtx *zstd,
                  uint8_t *out)
{
    uint8_t *payload = out + CHUNK_HEADER_SIZE;
    chunk->encoding = CHUNK_ZSTD;
    chunk->stored_size = compress_columns(chunk, rows, marks, zstd, payload);
    if (chunk->stored_size == 0) {
        chunk->encoding = CHUNK_PLAIN;
        chunk->stored_size = chunk->rows_size + chunk->marks_size;
        memcpy(mempcpy(payload, rows, chunk->rows_size), marks, chunk->marks_size);
    }
    chunk->payload_checksum = crc32_z(0, payload, chunk->stored_size);
    put_header(chunk, out);
    return CHUNK_HEADER_SIZE + chunk->stored_size;
}

bool chunk_unpack(const struct chunk *chunk, const uint8_t *stored, ZSTD_DCtx *zstd, uint8_t *out)
{
    size_t size = chunk->rows_size + chunk->marks_size;
    if (crc32_z(0, stored, chunk->stored_size) != chunk->payload_checksum)
        return false;
    if (chunk->encoding == CHUNK_ZSTD)
        return ZSTD_decompressDCtx(zstd, out, size, stored, chunk->stored_size) == size;
    if (chunk->encoding != CHUNK_PLAIN || chunk->stored_size != size)
        return false;
    memcpy(out, stored, size);
    return true;
}
