#include "format/pe/portable_pdb.h"

#include "format/pe/inflate.h"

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
    return pdb->document_count > UINT16_MAX ? 4 : 2;
}

static size_t method_row_size(const struct portable_pdb *pdb)
{
    return document_index_size(pdb) + pdb->metadata.blob_index_size;
}

const char *portable_pdb_open(struct portable_pdb *pdb, struct span bytes)
{
    struct cli_metadata *metadata = &pdb->metadata;
    if (!cli_metadata_open(metadata, bytes))
        return "its metadata streams are cut short or damaged";
    if (metadata->pdb.size < PDB_ID_SIZE)
        return "its metadata has no #Pdb stream";
    for (int table = 0; table < DOCUMENT_TABLE; table++)
        if (metadata->row_counts[table] > 0)
            return "it has an assembly's tables, as no portable PDB does";

    format_guid(metadata->pdb, pdb->guid);
    pdb->stamp = span_u32(metadata->pdb, GUID_SIZE);
    pdb->document_count = metadata->row_counts[DOCUMENT_TABLE];
    pdb->method_count = metadata->row_counts[METHOD_TABLE];
    pdb->documents =
        span_part(metadata->rows, 0, (uint64_t)pdb->document_count * document_row_size(pdb));
    pdb->methods = span_part(metadata->rows, pdb->documents.size,
                             (uint64_t)pdb->method_count * method_row_size(pdb));
    if (!pdb->documents.bytes || !pdb->methods.bytes || pdb->method_count > METHOD_ROW_LIMIT)
        return "its tables claim more rows than it holds";
    return NULL;
}

const char *portable_pdb_inflate(struct span entry, struct span *inflated)
{
    struct span packed = span_from(entry, EMBEDDED_HEADER_SIZE);
    *inflated = (struct span){.size = span_u32(entry, EMBEDDED_INFLATED_SIZE)};
    if (!span_starts_with(entry, "MPDB", 4) || !inflated_size_is_plausible(packed, inflated->size))
        return "its embedded PDB has a bad header, or is over 512 MiB";
    inflated->bytes = inflate_exactly(packed, inflated->size);
    return inflated->bytes ? NULL : "its embedded PDB does not inflate to the size that it states";
}

/* Reads a compressed integer of ECMA-335, which is big-endian. A first byte 0xxxxxxx starts a
 * number of 7 bits, 10xxxxxx one of 14, and 110xxxxx one of 29. Returns that count of bits, or 0 if
 * the number is not valid. */
static int take_unsigned(struct span *in, uint32_t *value)
{
    uint32_t first = (uint32_t)span_number(*in, 0, 1);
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
static bool take_signed(struct span *in, uint32_t *value)
{
    int bits = take_unsigned(in, value);
    if (bits == 0)
        return false;
    bool is_negative = *value & 1;
    *value >>= 1;
    if (is_negative)
        *value -= 1U << (bits - 1);
    return true;
}

/* Returns an entry of the #Blob heap. Index 0 is the empty blob, and a bad index gives null
 * bytes. */
static struct span blob(const struct portable_pdb *pdb, uint64_t index)
{
    if (index == 0)
        return span_part(pdb->metadata.rows, 0, 0);
    struct span rest = span_from(pdb->metadata.blobs, index);
    uint32_t size;
    return take_unsigned(&rest, &size) ? span_part(rest, 0, size) : (struct span){0};
}

/* Reads the rest of a sequence point after its IL offset, and sets LINE. Lines are stored as
 * differences from VISIBLE_LINE, the last line that was not hidden, which starts as 0. */
static bool take_line(struct span *in, uint32_t *visible_line, uint32_t *line)
{
    uint32_t lines;
    uint32_t columns;
    if (!take_unsigned(in, &lines) || !take_unsigned(in, &columns))
        return false;
    *line = HIDDEN_LINE;
    if (lines == 0 && columns == 0)
        return true;
    uint32_t delta;
    uint32_t column;
    bool has_delta = *visible_line ? take_signed(in, &delta) : take_unsigned(in, &delta) > 0;
    if (!has_delta || !take_unsigned(in, &column))
        return false;
    *visible_line += delta;
    *line = *visible_line;
    return *line > 0 && *line <= INT32_MAX;
}

static bool has_document(const struct portable_pdb *pdb, uint32_t document)
{
    return document >= 1 && document <= pdb->document_count;
}

bool portable_pdb_points(const struct portable_pdb *pdb, uint32_t token,
                         void (*add)(struct point point, void *data), void *data)
{
    uint32_t index = token - METHOD_TOKEN_BASE - 1;
    if (index >= pdb->method_count)
        return true;
    struct span row = span_from(pdb->methods, (uint64_t)index * method_row_size(pdb));
    struct span in =
        blob(pdb, span_number(row, document_index_size(pdb), pdb->metadata.blob_index_size));
    if (in.size == 0)
        return in.bytes != NULL;

    struct point point = {.document = (uint32_t)span_number(row, 0, document_index_size(pdb))};
    uint32_t local_signature;
    if (!take_unsigned(&in, &local_signature) ||
        (point.document == 0 && !take_unsigned(&in, &point.document)))
        return false;
    uint32_t visible_line = 0;
    for (unsigned count = 0; in.size > 0; count++) {
        uint32_t delta;
        if (count >= POINT_LIMIT || !take_unsigned(&in, &delta))
            return false;
        if (delta == 0 && count > 0) { /* a record that switches to another document */
            if (!take_unsigned(&in, &point.document))
                return false;
            continue;
        }
        point.il_offset += delta;
        if (!take_line(&in, &visible_line, &point.line) || !has_document(pdb, point.document))
            return false;
        add(point, data);
    }
    return true;
}

/* A document's name is stored as a separator character, followed by the blob index of each part of
 * the path. */
bool portable_pdb_document(const struct portable_pdb *pdb, uint32_t document,
                           char path[SOURCE_PATH_LIMIT + 2])
{
    if (!has_document(pdb, document))
        return false;
    struct span name =
        blob(pdb, span_number(pdb->documents, (uint64_t)(document - 1) * document_row_size(pdb),
                              pdb->metadata.blob_index_size));
    if (name.size == 0 || name.size > SOURCE_PATH_LIMIT)
        return false;
    size_t length = 0;
    for (struct span in = span_from(name, 1); in.size > 0;) {
        uint32_t index;
        struct span part = take_unsigned(&in, &index) ? blob(pdb, index) : (struct span){0};
        if (!part.bytes || length + part.size > SOURCE_PATH_LIMIT)
            return false;
        memcpy(path + length, part.bytes, part.size);
        length += part.size;
        if (in.size > 0 && name.bytes[0])
            path[length++] = (char)name.bytes[0];
    }
    path[length] = '\0';
    return true;
}

static enum checksum_algorithm algorithm_of(struct span guid)
{
    static const char *const guids[] = {
        [CHECKSUM_MD5] = "406EA660-64CF-4C82-B6F0-42D48172A799",
        [CHECKSUM_SHA1] = "FF1816EC-AA5E-4D10-87F7-6F4963833460",
        [CHECKSUM_SHA256] = "8829D00F-11B8-4213-878B-770E8597AC16",
    };
    char text[GUID_TEXT_SIZE];
    format_guid(guid, text);
    for (enum checksum_algorithm known = CHECKSUM_MD5; known <= CHECKSUM_SHA256; known++)
        if (strcmp(text, guids[known]) == 0)
            return known;
    return CHECKSUM_NONE;
}

/* In a document's row, the name is followed by the GUID of the algorithm and then the digest. */
struct source_checksum portable_pdb_checksum(const struct portable_pdb *pdb, uint32_t document)
{
    if (!has_document(pdb, document))
        return (struct source_checksum){0};
    size_t blob_size = pdb->metadata.blob_index_size;
    size_t guid_size = pdb->metadata.guid_index_size;
    struct span row = span_from(pdb->documents, (uint64_t)(document - 1) * document_row_size(pdb));
    uint64_t guid_index = span_number(row, blob_size, guid_size);
    struct span guid = span_part(pdb->metadata.guids, (guid_index - 1) * GUID_SIZE, GUID_SIZE);
    struct span digest = blob(pdb, span_number(row, blob_size + guid_size, blob_size));
    if (!guid.bytes || digest.size == 0)
        return (struct source_checksum){0};
    return (struct source_checksum){algorithm_of(guid), digest};
}
