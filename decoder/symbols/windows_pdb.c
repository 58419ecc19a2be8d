/* The file is a set of streams, each scattered over blocks. A directory, itself scattered, holds
 * the number of streams, their sizes, and then the blocks of each. */
#include "decoder/symbols/windows_pdb.h"

#include "decoder/model/error.h"

#define MAGIC "Microsoft C/C++ MSF 7.00\r\n\032DS\0\0"

#define ABSENT_STREAM_SIZE G_MAXUINT32
#define DBI_SIGNATURE G_MAXUINT32 /* starts a DBI stream whose header has an age */

enum {
    HEADER_BLOCK_SIZE = 32,
    HEADER_BLOCK_COUNT = 40,
    HEADER_DIRECTORY_SIZE = 44,
    HEADER_DIRECTORY_MAP = 52,
    SMALLEST_BLOCK = 512,

    INFO_STREAM = 1,
    INFO_SIGNATURE = 4,
    INFO_AGE = 8,
    INFO_GUID = 12,
    INFO_SIZE = INFO_GUID + GUID_SIZE,

    DBI_STREAM = 3,
    DBI_AGE = 8,
    DBI_SIZE = 12,
};

struct container {
    struct span all;
    guint32 block_size;
    guint32 directory_size;
    struct span directory_map; /* the numbers of the directory's blocks */
};

gboolean windows_pdb_recognize(struct span bytes)
{
    return span_starts_with(bytes, MAGIC, sizeof MAGIC);
}

/* Block 0 is the header and is part of no stream, so that number gives null bytes. */
static struct span block(const struct container *file, guint64 number)
{
    return number ? span_part(file->all, number * file->block_size, file->block_size)
                  : (struct span){0};
}

/* Returns the 32-bit word at INDEX in the directory, or 0 beyond its end. */
static guint32 directory_word(const struct container *file, guint64 index)
{
    guint64 offset = 4 * index;
    guint32 number = span_u32(file->directory_map, 4 * (offset / file->block_size));
    return offset < file->directory_size ? span_u32(block(file, number), offset % file->block_size)
                                         : 0;
}

static guint64 stream_size(const struct container *file, guint32 stream)
{
    guint32 size = stream < directory_word(file, 0) ? directory_word(file, 1 + stream) : 0;
    return size == ABSENT_STREAM_SIZE ? 0 : size;
}

/* Returns the first SIZE bytes of a stream. SIZE must not exceed SMALLEST_BLOCK. */
static struct span stream_start(const struct container *file, guint32 stream, guint32 size)
{
    guint64 index = 1 + (guint64)directory_word(file, 0);
    for (guint32 earlier = 0; earlier < stream; earlier++)
        index += (stream_size(file, earlier) + file->block_size - 1) / file->block_size;
    return stream_size(file, stream) >= size
               ? span_part(block(file, directory_word(file, index)), 0, size)
               : (struct span){0};
}

gboolean windows_pdb_open(struct windows_pdb *pdb, struct span bytes, GError **error)
{
    struct container file = {.all = bytes,
                             .block_size = span_u32(bytes, HEADER_BLOCK_SIZE),
                             .directory_size = span_u32(bytes, HEADER_DIRECTORY_SIZE)};
    gboolean is_power_of_two = (file.block_size & (file.block_size - 1)) == 0;
    if (file.block_size < SMALLEST_BLOCK || !is_power_of_two)
        return FAIL(error, "its header is damaged");
    if ((guint64)span_u32(bytes, HEADER_BLOCK_COUNT) * file.block_size > bytes.size)
        return FAIL(error, "it is cut short");
    file.directory_map = block(&file, span_u32(bytes, HEADER_DIRECTORY_MAP));

    struct span info = stream_start(&file, INFO_STREAM, INFO_SIZE);
    if (!info.bytes)
        return FAIL(error, "its info stream is missing");
    pdb->version = span_u32(info, 0);
    pdb->signature = span_u32(info, INFO_SIGNATURE);
    pdb->age = span_u32(info, INFO_AGE);
    format_guid(span_from(info, INFO_GUID), pdb->guid);
    struct span dbi = stream_start(&file, DBI_STREAM, DBI_SIZE);
    pdb->dbi_age = span_u32(dbi, 0) == DBI_SIGNATURE ? span_u32(dbi, DBI_AGE) : pdb->age;
    return TRUE;
}
