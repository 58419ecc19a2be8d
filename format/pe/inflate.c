#include "format/pe/inflate.h"

#include <stdlib.h>
#include <zlib.h>

enum {
    SIZE_LIMIT = 512 << 20,
    DEFLATE_RATIO_LIMIT = 1032, /* deflate cannot compress better than this */
};

bool inflated_size_is_plausible(struct span packed, uint64_t size)
{
    return size > 0 && size <= SIZE_LIMIT && size / DEFLATE_RATIO_LIMIT <= packed.size;
}

uint8_t *inflate_exactly(struct span packed, uint64_t size)
{
    uint8_t *bytes = inflated_size_is_plausible(packed, size) ? malloc(size) : NULL;
    if (!bytes)
        return NULL;
    z_stream stream = {.next_in = (Bytef *)packed.bytes,
                       .avail_in = (uInt)packed.size,
                       .next_out = bytes,
                       .avail_out = (uInt)size};
    bool whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK &&
                 inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    if (whole)
        return bytes;
    free(bytes);
    return NULL;
}
