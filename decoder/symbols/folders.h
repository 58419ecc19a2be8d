/* Finds names in folders, ignoring case as Windows tools do. A name is only ever compared with a
 * folder's listing, so one that comes from a log or an image cannot lead out of the folder. */
#ifndef DECODER_SYMBOLS_FOLDERS_H
#define DECODER_SYMBOLS_FOLDERS_H

#include <glib.h>

/* Returns an empty cache of folder listings. Free it with g_hash_table_unref(). */
GHashTable *folders_new(void);

/* Appends to PATHS each existing path FOLDER/NAMES[0]/NAMES[1]/..., unless it is there already.
 * NAMES ends with a null pointer. */
void folders_find(GHashTable *folders, const char *folder, const char *const *names,
                  GPtrArray *paths);

#endif
