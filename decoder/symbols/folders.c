#include "decoder/symbols/folders.h"

GHashTable *folders_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_hash_table_unref);
}

static char *fold_case(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_utf8_casefold(valid, -1);
}

/* Returns a table from each case-folded name in FOLDER to the real names that fold to it. */
static GHashTable *listing_of(GHashTable *folders, const char *folder)
{
    GHashTable *listing = g_hash_table_lookup(folders, folder);
    if (listing)
        return listing;
    listing =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_hash_table_insert(folders, g_strdup(folder), listing);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return listing;
    for (const char *name = g_dir_read_name(entries); name; name = g_dir_read_name(entries)) {
        g_autofree char *key = fold_case(name);
        GPtrArray *spellings = g_hash_table_lookup(listing, key);
        if (!spellings) {
            spellings = g_ptr_array_new_with_free_func(g_free);
            g_hash_table_insert(listing, g_steal_pointer(&key), spellings);
        }
        g_ptr_array_add(spellings, g_strdup(name));
    }
    return listing;
}

/* Returns the path of every entry that matches NAME in any of PARENTS. */
static GPtrArray *descend(GHashTable *folders, const GPtrArray *parents, const char *name)
{
    GPtrArray *children = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *key = fold_case(name);
    for (guint i = 0; i < parents->len; i++) {
        const char *parent = g_ptr_array_index(parents, i);
        const GPtrArray *spellings = g_hash_table_lookup(listing_of(folders, parent), key);
        for (guint j = 0; spellings && j < spellings->len; j++)
            g_ptr_array_add(children,
                            g_build_filename(parent, g_ptr_array_index(spellings, j), NULL));
    }
    return children;
}

void folders_find(GHashTable *folders, const char *folder, const char *const *names,
                  GPtrArray *paths)
{
    GPtrArray *reached = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(reached, g_strdup(folder));
    for (; *names; names++) {
        g_autoptr(GPtrArray) parents = reached;
        reached = descend(folders, parents, *names);
    }
    for (guint i = 0; i < reached->len; i++)
        if (!g_ptr_array_find_with_equal_func(paths, g_ptr_array_index(reached, i), g_str_equal,
                                              NULL))
            g_ptr_array_add(paths, g_strdup(g_ptr_array_index(reached, i)));
    g_ptr_array_unref(reached);
}
