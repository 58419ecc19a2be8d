#include "decoder/symbols/portable_pdb.h"

#include "decoder/model/error.h"
#include "decoder/symbols/inflate.h"

enum {
    DOCUMENT_TABLE = 0x30,
    METHOD_TABLE = 0x31,
    PDB_ID_SIZE = GUID_SIZE + 4,
    EMBEDDED_INFLATED_SIZE = 4, /* the offset of that field, after the magic */
    EMBEDDED_HEADER_SIZE = 8,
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

    format_guid(metadata->pdb, pdb->guid);
    pdb->stamp = span_u32(metadata->pdb, GUID_SIZE);
    pdb->document_count = metadata->row_counts[DOCUMENT_TABLE];
    pdb->method_count = metadata->row_counts[METHOD_TABLE];
    pdb->documents =
        span_part(metadata->rows, 0, (guint64)pdb->document_count * document_row_size(pdb));
    pdb->methods = span_part(metadata->rows, pdb->documents.size,
                             (guint64)pdb->method_count * method_row_size(pdb));
    if (!pdb->documents.bytes || !pdb->methods.bytes || pdb->method_count > METHOD_ROW_LIMIT)
        return FAIL(error, "its tables claim more rows than it holds");
    return TRUE;
}

GBytes *portable_pdb_inflate(struct span entry, GError **error)
{
    struct span packed = span_from(entry, EMBEDDED_HEADER_SIZE);
    guint32 size = span_u32(entry, EMBEDDED_INFLATED_SIZE);
    if (!span_starts_with(entry, "MPDB", 4) || !inflated_size_is_plausible(packed, size)) {
        (void)FAIL(error, "its embedded PDB has a bad header, or is over 512 MiB");
        return NULL;
    }
    GBytes *bytes = inflate_exactly(packed, size);
    if (!bytes)
        (void)FAIL(error, "its embedded PDB does not inflate to the size that it states");
    return bytes;
}

/* Reads a compressed integer of ECMA-335, which is big-endian. A first byte 0xxxxxxx starts a
 * number of 7 bits, 10xxxxxx one of 14, and 110xxxxx one of 29. Returns that count of bits, or 0 if
 * the number is not valid. */
static int take_unsigned(struct span *in, guint32 *value)
{
    guint32 first = (guint32)span_number(*in, 0, 1);
    size_t size = 4;
    int bits = 29;
    if (first < 0x80) {
        size = 1;
        bits = 7;
    } else if (first < 0xC0) {
        size = 2;
        bits = 14;
    }
    if (first >= 0xE0 || in->size < size)
        return 0;
    *value = 0;
    for (size_t i = 0; i < size; i++)
        *value = *value << 8 | in->bytes[i];
    *value &= (1U << bits) - 1;
    *in = span_from(*in, size);
    return bits;
}

/* Reads a signed compressed integer, whose sign is in its lowest bit. VALUE is set to its two's
 * complement. */
static gboolean take_signed(struct span *in, guint32 *value)
{
    int bits = take_unsigned(in, value);
    if (bits == 0)
        return FALSE;
    gboolean is_negative = *value & 1;
    *value >>= 1;
    if (is_negative)
        *value -= 1U << (bits - 1);
    return TRUE;
}

/* Returns an entry of the #Blob heap. Index 0 is the empty blob, and a bad index gives null
 * bytes. */
static struct span blob(const struct portable_pdb *pdb, guint64 index)
{
    if (index == 0)
        return span_part(pdb->metadata.rows, 0, 0);
    struct span rest = span_from(pdb->metadata.blobs, index);
    guint32 size;
    return take_unsigned(&rest, &size) ? span_part(rest, 0, size) : (struct span){0};
}

/* Reads the rest of a sequence point after its IL offset, and sets LINE. Lines are stored as
 * differences from VISIBLE_LINE, the last line that was not hidden, which starts as 0. */
static gboolean take_line(struct span *in, guint32 *visible_line, guint32 *line)
{
    guint32 lines;
    guint32 columns;
    if (!take_unsigned(in, &lines) || !take_unsigned(in, &columns))
        return FALSE;
    *line = HIDDEN_LINE;
    if (lines == 0 && columns == 0)
        return TRUE;
    guint32 delta;
    guint32 column;
    gboolean has_delta = *visible_line ? take_signed(in, &delta) : take_unsigned(in, &delta) > 0;
    if (!has_delta || !take_unsigned(in, &column))
        return FALSE;
    *visible_line += delta;
    *line = *visible_line;
    return *line > 0 && *line <= G_MAXINT32;
}

static gboolean has_document(const struct portable_pdb *pdb, guint32 document)
{
    return document >= 1 && document <= pdb->document_count;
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
        guint32 delta;
        if (count >= POINT_LIMIT || !take_unsigned(&in, &delta))
            return FALSE;
        if (delta == 0 && count > 0) { /* a record that switches to another document */
            if (!take_unsigned(&in, &point.document))
                return FALSE;
            continue;
        }
        point.il_offset += delta;
        if (!take_line(&in, &visible_line, &point.line) || !has_document(pdb, point.document))
            return FALSE;
        g_array_append_val(points, point);
    }
    return TRUE;
}

/* A document's name is stored as a separator character, followed by the blob index of each part of
 * the path. */
char *portable_pdb_document(const struct portable_pdb *pdb, guint32 document)
{
    if (!has_document(pdb, document))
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
