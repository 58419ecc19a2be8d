#include "decoder/symbols/portable_pdb.h"

#include "decoder/model/error.h"

#include <zlib.h>

enum {
    DOCUMENT_TABLE = 0x30,
    METHOD_TABLE = 0x31,
    PDB_ID_SIZE = GUID_SIZE + 4,
    EMBEDDED_HEADER_SIZE = 8,
    EMBEDDED_SIZE_LIMIT = 512 << 20,
    DEFLATE_RATIO_LIMIT = 1032,
};

static size_t document_row_size(const struct portable_pdb *pdb)
{
    return 2 * (pdb->metadata.blob_index_size + pdb->metadata.guid_index_size);
}

static size_t document_index_size(const struct portable_pdb *pdb)
{
    return pdb->document_count > G_MAXUINT16 ? 4 : 2;
}

static size_t method_row_size(const struct portable_pdb *pdb)
{
    return document_index_size(pdb) + pdb->metadata.blob_index_size;
}

gboolean portable_pdb_open(struct portable_pdb *pdb, struct span bytes, GError **error)
{
    struct cli_metadata *metadata = &pdb->metadata;
    if (!cli_metadata_open(metadata, bytes))
        return FAIL(error, "its metadata streams are cut short or damaged");
    if (metadata->pdb.size < PDB_ID_SIZE)
        return FAIL(error, "its metadata has no #Pdb stream");
    for (int table = 0; table < DOCUMENT_TABLE; table++)
        if (metadata->row_counts[table] > 0)
            return FAIL(error, "it has an assembly's tables, as no portable PDB does");

    spell_guid(metadata->pdb, pdb->guid);
    pdb->stamp = span_u32(metadata->pdb, GUID_SIZE);
    pdb->document_count = metadata->row_counts[DOCUMENT_TABLE];
    pdb->method_count = metadata->row_counts[METHOD_TABLE];
    pdb->documents =
        span_part(metadata->rows, 0, (guint64)pdb->document_count * document_row_size(pdb));
    pdb->methods = span_part(metadata->rows, pdb->documents.size,
                             (guint64)pdb->method_count * method_row_size(pdb));
    return (pdb->documents.bytes && pdb->methods.bytes && pdb->method_count <= METHOD_ROW_LIMIT) ||
           FAIL(error, "its tables claim more rows than it holds");
}

GBytes *portable_pdb_inflate(struct span entry, GError **error)
{
    struct span packed = span_from(entry, EMBEDDED_HEADER_SIZE);
    guint32 size = span_u32(entry, 4);
    if (!span_starts_with(entry, "MPDB", 4) || size == 0 || size > EMBEDDED_SIZE_LIMIT ||
        size / DEFLATE_RATIO_LIMIT > packed.size) {
        (void)FAIL(error, "its embedded PDB has a bad header, or is over 512 MiB");
        return NULL;
    }
    g_autofree guint8 *bytes = g_malloc(size);
    z_stream stream = {.next_in = (Bytef *)packed.bytes,
                       .avail_in = (uInt)packed.size,
                       .next_out = bytes,
                       .avail_out = size};
    gboolean whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK &&
                     inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    if (whole)
        return g_bytes_new_take(g_steal_pointer(&bytes), size);
    (void)FAIL(error, "its embedded PDB does not inflate to the size that it states");
    return NULL;
}

/* Big-endian: 0xxxxxxx has 7 bits, 10xxxxxx starts 14, and 110xxxxx starts 29.
 * Returns how many, or 0 for a bad number. */
static int take_unsigned(struct span *in, guint32 *value)
{
    guint32 first = (guint32)span_number(*in, 0, 1);
    size_t size = first < 0x80 ? 1 : first < 0xC0 ? 2 : 4;
    if (first >= 0xE0 || in->size < size)
        return 0;
    int bits = size == 1 ? 7 : size == 2 ? 14 : 29;
    *value = 0;
    for (size_t i = 0; i < size; i++)
        *value = *value << 8 | in->bytes[i];
    *value &= (1U << bits) - 1;
    *in = span_from(*in, size);
    return bits;
}

/* The sign is rotated into the lowest bit. VALUE gets the two's complement. */
static gboolean take_signed(struct span *in, guint32 *value)
{
    int bits = take_unsigned(in, value);
    if (bits)
        *value = (*value >> 1) - ((*value & 1) << (bits - 1));
    return bits != 0;
}

static struct span blob(const struct portable_pdb *pdb, guint64 index)
{
    if (index == 0)
        return span_part(pdb->metadata.rows, 0, 0);
    struct span rest = span_from(pdb->metadata.blobs, index);
    guint32 size;
    return take_unsigned(&rest, &size) ? span_part(rest, 0, size) : (struct span){0};
}

/* The part of a record after its IL offset. VISIBLE_LINE is the previous one, or 0. */
static gboolean take_line(struct span *in, guint32 *visible_line, guint32 *line)
{
    guint32 lines;
    guint32 columns;
    if (!take_unsigned(in, &lines) || !take_unsigned(in, &columns))
        return FALSE;
    *line = HIDDEN_LINE;
    if (lines == 0 && columns == 0)
        return TRUE;
    guint32 step;
    guint32 column;
    if (!(*visible_line ? take_signed(in, &step) : take_unsigned(in, &step)) ||
        !take_unsigned(in, &column))
        return FALSE;
    *line = *visible_line += step;
    return *line > 0 && *line <= G_MAXINT32;
}

gboolean portable_pdb_points(const struct portable_pdb *pdb, guint32 token, GArray *points)
{
    guint32 index = token - METHOD_TOKEN_BASE - 1;
    if (index >= pdb->method_count)
        return TRUE;
    struct span row = span_from(pdb->methods, (guint64)index * method_row_size(pdb));
    struct span in =
        blob(pdb, span_number(row, document_index_size(pdb), pdb->metadata.blob_index_size));
    if (in.size == 0)
        return in.bytes != NULL;

    struct point point = {.document = (guint32)span_number(row, 0, document_index_size(pdb))};
    guint32 local_signature;
    if (!take_unsigned(&in, &local_signature) ||
        (point.document == 0 && !take_unsigned(&in, &point.document)))
        return FALSE;
    guint32 visible_line = 0;
    for (guint count = 0; in.size > 0; count++) {
        guint32 step;
        if (count >= POINT_LIMIT || !take_unsigned(&in, &step))
            return FALSE;
        if (step == 0 && count > 0) {
            if (!take_unsigned(&in, &point.document))
                return FALSE;
            continue;
        }
        point.il_offset += step;
        if (!take_line(&in, &visible_line, &point.line) ||
            point.document - 1 >= pdb->document_count)
            return FALSE;
        g_array_append_val(points, point);
    }
    return TRUE;
}

/* The name is a separator, and then the blobs of the parts that it joins. */
char *portable_pdb_document(const struct portable_pdb *pdb, guint32 document)
{
    if (document - 1 >= pdb->document_count)
        return NULL;
    struct span name =
        blob(pdb, span_number(pdb->documents, (guint64)(document - 1) * document_row_size(pdb),
                              pdb->metadata.blob_index_size));
    if (name.size == 0 || name.size > SOURCE_PATH_LIMIT)
        return NULL;
    g_autoptr(GString) path = g_string_new(NULL);
    for (struct span in = span_from(name, 1); in.size > 0;) {
        guint32 index;
        struct span part = take_unsigned(&in, &index) ? blob(pdb, index) : (struct span){0};
        if (!part.bytes || path->len + part.size > SOURCE_PATH_LIMIT)
            return NULL;
        g_string_append_len(path, (const char *)part.bytes, (gssize)part.size);
        if (in.size > 0 && name.bytes[0])
            g_string_append_c(path, (char)name.bytes[0]);
    }
    return g_utf8_make_valid(path->str, (gssize)path->len);
}
