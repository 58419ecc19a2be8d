/* Reads source lines from Mono's .mdb symbol files. */
#ifndef DECODER_SYMBOLS_MDB_H
#define DECODER_SYMBOLS_MDB_H

#include "format/pe/identity.h"
#include "format/pe/points.h"
#include "format/pe/source_checksum.h"

#include <glib.h>

/* An opened file. It points into the bytes given to mdb_open(), which must outlive it. */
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

/* Returns the token of the method in row INDEX. */
guint32 mdb_token(const struct mdb *mdb, guint32 index);

/* Appends the method's sequence points to POINTS. Fails if its line table is damaged. */
gboolean mdb_points(const struct mdb *mdb, guint32 token, GArray *points);

/* Returns the path of a source file, or null if there is no such DOCUMENT. The caller frees it. */
char *mdb_document(const struct mdb *mdb, guint32 document);

struct source_checksum mdb_checksum(const struct mdb *mdb, guint32 document);

#endif
