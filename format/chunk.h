/* The framing of a log: a preamble, then checksummed chunks. */
#ifndef FORMAT_CHUNK_H
#define FORMAT_CHUNK_H

#include "format/wire.h"

#include <zstd.h>

#define LOG_MAGIC "\x89LOGPROF"
#define CHUNK_MARKER "\xC1LPC"

enum {
    LOG_FORMAT_VERSION = 1,
    LOG_MAGIC_SIZE = 8,
    LOG_PREAMBLE_SIZE = LOG_MAGIC_SIZE + 4,
    CHUNK_MARKER_SIZE = 4,
    CHUNK_HEADER_SIZE = 84,
    CHUNK_SIZE_LIMIT = 4 << 20, /* of a payload, both stored and unpacked */
    SHARED_STREAM = 0,          /* in place of a thread: definitions and process-wide events */
};

enum chunk_kind {
    CHUNK_SCHEMA = 1,
    CHUNK_EVENTS = 2,
    CHUNK_END = 3,
    CHUNK_FACTS = 4,
};

enum chunk_encoding {
    CHUNK_PLAIN = 0,
    CHUNK_ZSTD = 1,
};

/* One moment on both clocks. */
struct clock_pair {
    uint64_t ticks;
    uint64_t ns; /* CLOCK_MONOTONIC */
};

/* The payload has two columns: the events' rows, then the marks that say at which rows the clock
 * advanced. A mark is two varints: the bytes of rows and the ticks since the previous mark. */
struct chunk {
    bool packs_quickly; /* only for chunk_pack(); the header does not have it */
    uint64_t kind;
    uint64_t encoding;
    uint64_t sequence; /* counts the log's chunks from zero */
    uint64_t epoch;
    uint64_t thread;
    uint64_t position; /* bytes of rows that the same stream held before this chunk */
    uint64_t rows_size;
    uint64_t marks_size;
    uint64_t stored_size;
    uint64_t mark_lead;        /* how far before this chunk's first row the previous mark stands */
    uint64_t mark_ticks;       /* the time of that mark */
    struct clock_pair written; /* later than every event in the chunk */
    uint64_t lost_events;      /* dropped by the recorder since the log began */
    uint64_t payload_checksum;
};

void log_put_preamble(uint8_t out[LOG_PREAMBLE_SIZE]);

/* The room that chunk_pack() needs for a payload of that unpacked size. */
#define CHUNK_PACKED_BOUND(size) (CHUNK_HEADER_SIZE + ZSTD_COMPRESSBOUND(size) + 256)

enum {
    CHUNK_ZSTD_LEVEL = 3,
    CHUNK_QUICK_ZSTD_LEVEL = -1,
};

/* Writes header and payload to OUT and returns their size. Sets CHUNK's encoding, stored size and
 * checksum. Allocates nothing if ZSTD is a static context. Without one, the chunk is plain. */
size_t chunk_pack(struct chunk *chunk, const uint8_t *rows, const uint8_t *marks, ZSTD_CCtx *zstd,
                  uint8_t *out);

/* Fails unless marker, checksum and sizes are sound. */
bool chunk_read_header(struct chunk *chunk, const uint8_t header[CHUNK_HEADER_SIZE]);

/* Checks the stored payload and unpacks it into OUT, which holds rows_size + marks_size bytes. */
bool chunk_unpack(const struct chunk *chunk, const uint8_t *stored, ZSTD_DCtx *zstd, uint8_t *out);

/* A mark says that the rows from OFFSET on have the time TICKS. After a chunk's last mark, OFFSET
 * is beyond every row. */
struct mark {
    uint64_t offset;
    uint64_t ticks;
};

static inline void mark_advance(struct mark *mark, struct wire_input *marks)
{
    uint64_t bytes;
    uint64_t ticks;
    if (wire_get_varint(marks, &bytes) && wire_get_varint(marks, &ticks))
        *mark = (struct mark){mark->offset + bytes, mark->ticks + ticks};
    else
        mark->offset = UINT64_MAX;
}

static inline struct mark chunk_first_mark(const struct chunk *chunk, struct wire_input *marks)
{
    struct mark mark = {-chunk->mark_lead, chunk->mark_ticks};
    mark_advance(&mark, marks);
    return mark;
}

#endif
