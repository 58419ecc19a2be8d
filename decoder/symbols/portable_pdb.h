/* Portable PDBs, in a file of their own or deflated inside an image. */
#ifndef DECODER_SYMBOLS_PORTABLE_PDB_H
#define DECODER_SYMBOLS_PORTABLE_PDB_H

#include "decoder/symbols/points.h"
#include "format/pe/cli_metadata.h"

/* An opened PDB. It points into the bytes given to portable_pdb_open(), which must outlive it. */
struct portable_pdb {
    char guid[GUID_TEXT_SIZE];
    guint32 stamp;
    guint32 document_count;
    guint32 method_count; /* their tokens count up from METHOD_TOKEN_BASE + 1 */

    struct cli_metadata metadata;
    struct span documents;
    struct span methods;
};

gboolean portable_pdb_open(struct portable_pdb *pdb, struct span bytes, GError **error);

/* Decompresses an embedded PDB. ENTRY is the data of the image's debug entry that holds it. */
GBytes *portable_pdb_inflate(struct span entry, GError **error);

/* Appends the method's sequence points to POINTS. Fails if its record is damaged. */
gboolean portable_pdb_points(const struct portable_pdb *pdb, guint32 token, GArray *points);

/* Returns the path of a source file, or null if there is no such DOCUMENT. The caller frees it. */
char *portable_pdb_document(const struct portable_pdb *pdb, guint32 document);

#endif
