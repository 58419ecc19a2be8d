/* Finds names in folders, ignoring case as Windows tools do. A name is only ever compared with a
 * folder's listing, so one that comes from a log or an image cannot lead out of the folder. */
#ifndef DECODER_SYMBOLS_FOLDERS_H
#define DECODER_SYMBOLS_FOLDERS_H

#include <glib.h>

/* Remembers each listing. Free it with g_hash_table_unref(). */
GHashTable *folders_new(void);

/* Appends to PATHS whatever lies at NAMES, a null-terminated way down from FOLDER, unless PATHS has
 * it. */
void folders_find(GHashTable *folders, const char *folder, const char *const *names,
                  GPtrArray *paths);

#endif
