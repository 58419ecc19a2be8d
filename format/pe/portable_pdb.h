/* Portable PDBs, in a file of their own or deflated inside an image. */
#ifndef FORMAT_PE_PORTABLE_PDB_H
#define FORMAT_PE_PORTABLE_PDB_H

#include "format/pe/cli_metadata.h"
#include "format/pe/points.h"
#include "format/pe/source_checksum.h"

/* An opened PDB. It points into the bytes given to portable_pdb_open(), which must outlive it. */
struct portable_pdb {
    char guid[GUID_TEXT_SIZE];
    uint32_t stamp;
    uint32_t document_count;
    uint32_t method_count; /* their tokens count up from METHOD_TOKEN_BASE + 1 */

    struct cli_metadata metadata;
    struct span documents;
    struct span methods;
};

/* Each of these two returns null, or what is wrong with the PDB. */
const char *portable_pdb_open(struct portable_pdb *pdb, struct span bytes);

/* ENTRY is the data of the image's debug entry that holds the PDB. The caller frees INFLATED. */
const char *portable_pdb_inflate(struct span entry, struct span *inflated);

/* Passes the method's sequence points to ADD, by rising IL offset. Fails if its record is damaged.
 */
bool portable_pdb_points(const struct portable_pdb *pdb, uint32_t token,
                         void (*add)(struct point point, void *data), void *data);

/* Writes the path of a source file, which need not be valid UTF-8. Fails if there is no such
 * DOCUMENT. */
bool portable_pdb_document(const struct portable_pdb *pdb, uint32_t document,
                           char path[SOURCE_PATH_LIMIT + 2]);

struct source_checksum portable_pdb_checksum(const struct portable_pdb *pdb, uint32_t document);

#endif
