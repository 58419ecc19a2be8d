/* The identity of a Windows PDB. Its lines are not read. */
#ifndef DECODER_SYMBOLS_WINDOWS_PDB_H
#define DECODER_SYMBOLS_WINDOWS_PDB_H

#include "format/pe/identity.h"

#include <glib.h>

struct windows_pdb {
    guint32 version;
    guint32 signature;
    guint32 age;
    char guid[GUID_TEXT_SIZE];

    /* The age in the DBI stream, which is the one that images refer to. Tools that rewrite a PDB
     * raise only `age`. */
    guint32 dbi_age;
};

gboolean windows_pdb_recognize(struct span bytes);
gboolean windows_pdb_open(struct windows_pdb *pdb, struct span bytes, GError **error);

#endif
