/* A table by number that forgets its oldest entries. It is for things that later events may refer
 * to, where no event tells that they no longer will. */
#ifndef DECODER_MODEL_RECENT_MAP_H
#define DECODER_MODEL_RECENT_MAP_H

#include <glib.h>

struct recent_map {
    GHashTable *newer;
    GHashTable *older;
    guint least_kept;
};

/* It keeps at least the last LEAST_KEPT entries, and at most twice as many. FREE_VALUE may be null.
 */
struct recent_map recent_map_new(guint least_kept, GDestroyNotify free_value);
void recent_map_clear(struct recent_map *map);
void recent_map_forget_all(struct recent_map *map);

void recent_map_add(struct recent_map *map, guint64 key, gconstpointer value);
void recent_map_remove(struct recent_map *map, guint64 key);

/* Returns null if the key is unknown or forgotten. */
gpointer recent_map_find(const struct recent_map *map, guint64 key);

#endif
