/* The streams and table directory of ECMA-335 metadata, in an assembly or a portable PDB. */
#ifndef FORMAT_PE_CLI_METADATA_H
#define FORMAT_PE_CLI_METADATA_H

#include "format/pe/identity.h"

enum {
    CLI_TABLE_LIMIT = 64
};

struct cli_metadata {
    struct span guids;
    struct span blobs;
    struct span pdb;
    struct span rows; /* of all tables, in the order of their numbers */
    uint32_t row_counts[CLI_TABLE_LIMIT];
    size_t string_index_size;
    size_t guid_index_size;
    size_t blob_index_size;
};

bool cli_metadata_recognize(struct span root);
bool cli_metadata_open(struct cli_metadata *metadata, struct span root);

/* Writes the module's version id as text, which is empty if there is no Module row. */
void cli_metadata_mvid(const struct cli_metadata *metadata, char mvid[GUID_TEXT_SIZE]);

#endif
