/* Mono's .mdb files. */
#ifndef DECODER_SYMBOLS_MDB_H
#define DECODER_SYMBOLS_MDB_H

#include "decoder/symbols/points.h"
#include "format/pe/identity.h"

/* It points into the bytes that it was opened on. */
struct mdb {
    char mvid[GUID_TEXT_SIZE];
    guint32 document_count;
    guint32 method_count;

    struct span all;
    struct span documents;
    struct span methods; /* by rising token */
    guint32 line_base;
    guint32 line_range;
    guint32 opcode_base;
};

gboolean mdb_recognize(struct span bytes);
gboolean mdb_open(struct mdb *mdb, struct span bytes, GError **error);
guint32 mdb_token(const struct mdb *mdb, guint32 index);

/* As for portable PDBs. */
gboolean mdb_points(const struct mdb *mdb, guint32 token, GArray *points);
char *mdb_document(const struct mdb *mdb, guint32 document);

#endif
