/* Logs. Checksums are made right first, or hardly any change would get past them. */
#include "format/chunk.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <zlib.h>

/* From docs/log-format.md. */
enum {
    ENCODING_AT = 6,
    ROWS_SIZE_AT = 28,
    MARKS_SIZE_AT = 32,
    STORED_SIZE_AT = 36,
    PAYLOAD_CHECKSUM_AT = 76,
    HEADER_CHECKSUM_AT = 80,
};

/* A plain chunk is made to reach up to the next marker, so that bytes can be added and removed. */
static void repair(uint8_t *header, size_t room)
{
    size_t size = MIN(wire_fixed(header + STORED_SIZE_AT, 4), room);
    size_t marks = wire_fixed(header + MARKS_SIZE_AT, 4);
    if (header[ENCODING_AT] == CHUNK_PLAIN && marks <= room) {
        size = room;
        wire_put_fixed(header + ROWS_SIZE_AT, size - marks, 4);
        wire_put_fixed(header + STORED_SIZE_AT, size, 4);
    }
    wire_put_fixed(header + PAYLOAD_CHECKSUM_AT, crc32_z(0, header + CHUNK_HEADER_SIZE, size), 4);
    wire_put_fixed(header + HEADER_CHECKSUM_AT, crc32_z(0, header, HEADER_CHECKSUM_AT), 4);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree uint8_t *bytes = memcpy(g_malloc(size + 1), data, size);
    uint8_t *end = bytes + size;
    for (uint8_t *header = memmem(bytes, size, CHUNK_MARKER, CHUNK_MARKER_SIZE);
         header && end - header >= CHUNK_HEADER_SIZE;) {
        uint8_t *payload = header + CHUNK_HEADER_SIZE;
        uint8_t *next = memmem(payload, (size_t)(end - payload), CHUNK_MARKER, CHUNK_MARKER_SIZE);
        repair(header, (size_t)((next ? next : end) - payload));
        header = next;
    }
    g_autofree char *path = fuzz_file("log", bytes, size);
    fuzz_decode(path);
    return 0;
}
