#include "decoder/model/recent_map.h"

struct recent_map recent_map_new(guint least_kept, GDestroyNotify free_value)
{
    return (struct recent_map){g_hash_table_new_full(NULL, NULL, NULL, free_value),
                               g_hash_table_new_full(NULL, NULL, NULL, free_value), least_kept};
}

void recent_map_clear(struct recent_map *map)
{
    g_hash_table_unref(map->newer);
    g_hash_table_unref(map->older);
}

void recent_map_forget_all(struct recent_map *map)
{
    g_hash_table_remove_all(map->newer);
    g_hash_table_remove_all(map->older);
}

void recent_map_add(struct recent_map *map, guint64 key, gconstpointer value)
{
    if (g_hash_table_size(map->newer) >= map->least_kept) {
        GHashTable *emptied = map->older;
        g_hash_table_remove_all(emptied);
        map->older = map->newer;
        map->newer = emptied;
    }
    g_hash_table_insert(map->newer, GSIZE_TO_POINTER(key), (gpointer)value);
}

void recent_map_remove(struct recent_map *map, guint64 key)
{
    if (!g_hash_table_remove(map->newer, GSIZE_TO_POINTER(key)))
        g_hash_table_remove(map->older, GSIZE_TO_POINTER(key));
}

gpointer recent_map_find(const struct recent_map *map, guint64 key)
{
    gpointer value = g_hash_table_lookup(map->newer, GSIZE_TO_POINTER(key));
    return value ? value : g_hash_table_lookup(map->older, GSIZE_TO_POINTER(key));
}
