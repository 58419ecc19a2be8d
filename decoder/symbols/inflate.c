#include "decoder/symbols/inflate.h"

#include <zlib.h>

enum {
    SIZE_LIMIT = 512 << 20,
    DEFLATE_RATIO_LIMIT = 1032, /* deflate cannot compress better than this */
};

gboolean inflated_size_is_plausible(struct span packed, guint64 size)
{
    return size > 0 && size <= SIZE_LIMIT && size / DEFLATE_RATIO_LIMIT <= packed.size;
}

GBytes *inflate_exactly(struct span packed, guint64 size)
{
    if (!inflated_size_is_plausible(packed, size))
        return NULL;
    g_autofree guint8 *bytes = g_malloc(size);
    z_stream stream = {.next_in = (Bytef *)packed.bytes,
                       .avail_in = (uInt)packed.size,
                       .next_out = bytes,
                       .avail_out = (uInt)size};
    gboolean whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK &&
                     inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    return whole ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
}
