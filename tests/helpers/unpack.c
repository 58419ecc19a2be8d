/* unpack LOG: prints it with plain chunks, whose bytes a fuzzer can change one by one. */
#include "format/chunk.h"

#include <glib.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    g_autofree char *log = NULL;
    gsize size = 0;
    if (argc != 2 || !g_file_get_contents(argv[1], &log, &size, NULL) || size < LOG_PREAMBLE_SIZE)
        return 1;
    fwrite(log, 1, LOG_PREAMBLE_SIZE, stdout);
    g_autofree uint8_t *plain = g_malloc(CHUNK_SIZE_LIMIT);
    g_autofree uint8_t *packed = g_malloc(CHUNK_PACKED_BOUND(CHUNK_SIZE_LIMIT));
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    struct chunk chunk;
    for (gsize at = LOG_PREAMBLE_SIZE;
         at + CHUNK_HEADER_SIZE <= size && chunk_read_header(&chunk, (uint8_t *)log + at);) {
        g_assert_true(chunk_unpack(&chunk, (uint8_t *)log + at + CHUNK_HEADER_SIZE, zstd, plain));
        at += CHUNK_HEADER_SIZE + chunk.stored_size;
        fwrite(packed, 1, chunk_pack(&chunk, plain, plain + chunk.rows_size, NULL, packed), stdout);
    }
    ZSTD_freeDCtx(zstd);
    return 0;
}
