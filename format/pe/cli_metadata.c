#include "format/pe/cli_metadata.h"

/* Offsets within the metadata root, a stream's header, the table stream and a Module row. */
enum {
    ROOT_VERSION_SIZE = 12,
    ROOT_VERSION = 16,
    AFTER_VERSION_STREAM_COUNT = 2, /* these two count from the end of the version text */
    AFTER_VERSION_STREAMS = 4,
    STREAM_OFFSET = 0,
    STREAM_SIZE = 4,
    STREAM_NAME = 8,
    STREAM_NAME_LIMIT = 32,
    TABLES_HEAP_FLAGS = 6,
    TABLES_PRESENT = 8,
    TABLES_ROW_COUNTS = 24,
    MODULE_TABLE = 0,
    MODULE_NAME = 2,
};

enum heap_flag {
    WIDE_STRINGS = 0x01,
    WIDE_GUIDS = 0x02,
    WIDE_BLOBS = 0x04,
    EXTRA_WORD = 0x40, /* after the row counts */
};

bool cli_metadata_recognize(struct span root)
{
    return span_starts_with(root, "BSJB", 4);
}

static bool read_table_directory(struct cli_metadata *metadata, struct span tables)
{
    uint64_t flags = span_number(tables, TABLES_HEAP_FLAGS, 1);
    metadata->string_index_size = flags & WIDE_STRINGS ? 4 : 2;
    metadata->guid_index_size = flags & WIDE_GUIDS ? 4 : 2;
    metadata->blob_index_size = flags & WIDE_BLOBS ? 4 : 2;
    uint64_t present = span_number(tables, TABLES_PRESENT, 8);
    uint64_t at = TABLES_ROW_COUNTS;
    for (unsigned table = 0; table < CLI_TABLE_LIMIT; table++) {
        if ((present >> table) & 1) {
            metadata->row_counts[table] = span_u32(tables, at);
            at += 4;
        }
    }
    metadata->rows = span_from(tables, at + (flags & EXTRA_WORD ? 4 : 0));
    return metadata->rows.bytes != NULL;
}

bool cli_metadata_open(struct cli_metadata *metadata, struct span root)
{
    *metadata = (struct cli_metadata){0};
    if (!cli_metadata_recognize(root))
        return false;
    struct span tables = {0};
    uint64_t at = ROOT_VERSION + (uint64_t)span_u32(root, ROOT_VERSION_SIZE);
    unsigned count = span_u16(root, at + AFTER_VERSION_STREAM_COUNT);
    for (at += AFTER_VERSION_STREAMS; count > 0; count--) {
        struct span name_room = span_from(root, at + STREAM_NAME);
        name_room.size = name_room.size < STREAM_NAME_LIMIT ? name_room.size : STREAM_NAME_LIMIT;
        const char *name = span_text(name_room, 0);
        struct span stream =
            span_part(root, span_u32(root, at + STREAM_OFFSET), span_u32(root, at + STREAM_SIZE));
        if (!name || !stream.bytes)
            return false;
        if (strcmp(name, "#~") == 0 || strcmp(name, "#-") == 0)
            tables = stream;
        else if (strcmp(name, "#GUID") == 0)
            metadata->guids = stream;
        else if (strcmp(name, "#Blob") == 0)
            metadata->blobs = stream;
        else if (strcmp(name, "#Pdb") == 0)
            metadata->pdb = stream;
        at += STREAM_NAME + (strlen(name) / 4 + 1) * 4; /* it is padded with 1 to 4 zero bytes */
    }
    return read_table_directory(metadata, tables);
}

void cli_metadata_mvid(const struct cli_metadata *metadata, char mvid[GUID_TEXT_SIZE])
{
    mvid[0] = '\0';
    if (metadata->row_counts[MODULE_TABLE] == 0)
        return;
    uint64_t mvid_column = MODULE_NAME + metadata->string_index_size;
    uint64_t index = span_number(metadata->rows, mvid_column, metadata->guid_index_size);
    if (index > 0)
        format_guid(span_from(metadata->guids, (index - 1) * GUID_SIZE), mvid);
}
