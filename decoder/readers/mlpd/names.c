#include "decoder/readers/mlpd/names.h"

#include "format/mono_names.h"

#include <string.h>

enum {
    RECENT_METHODS = 4096
};

struct class_definition {
    guint64 image;
    const char *name;
    const struct symbol *symbol; /* null until it is used, by when its image is known */
};

struct recent_method {
    guint64 pointer;
    const struct symbol *symbol;
    gboolean is_hidden;
};

struct mlpd_names {
    struct catalog *catalog;
    gboolean has_vtables;
    GHashTable *images;
    GHashTable *classes;
    GHashTable *vtables;
    GHashTable *methods;
    gboolean undefined;
    struct recent_method recent[RECENT_METHODS];
};

struct mlpd_names *mlpd_names_new(struct catalog *catalog, guint version)
{
    struct mlpd_names *names = g_new0(struct mlpd_names, 1);
    names->catalog = catalog;
    names->has_vtables = version >= 15;
    names->images = g_hash_table_new(NULL, NULL);
    names->classes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    names->vtables = g_hash_table_new(NULL, NULL);
    names->methods = g_hash_table_new(NULL, NULL);
    return names;
}

void mlpd_names_free(struct mlpd_names *names)
{
    g_hash_table_unref(names->images);
    g_hash_table_unref(names->classes);
    g_hash_table_unref(names->vtables);
    g_hash_table_unref(names->methods);
    g_free(names);
}

static const struct image *image_at(struct catalog *catalog, const char *path, const char *mvid)
{
    g_autofree char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, ".dll") || g_str_has_suffix(name, ".exe"))
        *strrchr(name, '.') = '\0';
    return catalog_image(catalog, (struct image){name, path, mvid, NULL});
}

static struct recent_method *recent_place(struct mlpd_names *names, guint64 method)
{
    return &names->recent[hash_pointers(GSIZE_TO_POINTER(method), NULL, NULL) % RECENT_METHODS];
}

void mlpd_names_define(struct mlpd_names *names, const struct record *record, gboolean is_in_order)
{
    gboolean is_method = record->code == MLPD_METHOD;
    guint64 kind = record->code == MLPD_LOADED ? record->numbers[0] : 0;
    GHashTable *table = is_method             ? names->methods
                        : kind == MLPD_IMAGE  ? names->images
                        : kind == MLPD_CLASS  ? names->classes
                        : kind == MLPD_VTABLE ? names->vtables
                                              : NULL;
    gpointer key = GSIZE_TO_POINTER(record->numbers[is_method ? 0 : 1]);
    if (!table || (!is_in_order && g_hash_table_contains(table, key)))
        return;
    if (is_method) {
        g_hash_table_insert(table, key, catalog_symbol(names->catalog, record->texts[0], ""));
        recent_place(names, record->numbers[0])->symbol = NULL;
    } else if (kind == MLPD_IMAGE) {
        g_hash_table_insert(table, key,
                            (gpointer)image_at(names->catalog, record->texts[0], record->texts[1]));
    } else if (kind == MLPD_CLASS) {
        struct class_definition class = {record->numbers[2],
                                         catalog_text(names->catalog, record->texts[0]), NULL};
        g_hash_table_insert(table, key, g_memdup2(&class, sizeof class));
    } else {
        g_hash_table_insert(table, key, GSIZE_TO_POINTER(record->numbers[3]));
    }
}

const struct image *mlpd_image(const struct mlpd_names *names, guint64 image)
{
    return g_hash_table_lookup(names->images, GSIZE_TO_POINTER(image));
}

const struct symbol *mlpd_class(struct mlpd_names *names, guint64 vtable)
{
    gpointer key = names->has_vtables
                       ? g_hash_table_lookup(names->vtables, GSIZE_TO_POINTER(vtable))
                       : GSIZE_TO_POINTER(vtable);
    struct class_definition *class = g_hash_table_lookup(names->classes, key);
    names->undefined |= !class;
    if (class && !class->symbol) {
        const struct image *image = mlpd_image(names, class->image);
        class->symbol = catalog_symbol(names->catalog, class->name, image ? image->name : "");
    }
    return class ? class->symbol : names->catalog->unknown;
}

static inline struct recent_method find_method(struct mlpd_names *names, guint64 method)
{
    struct recent_method *recent = recent_place(names, method);
    if (G_LIKELY(recent->symbol && recent->pointer == method))
        return *recent;
    const struct symbol *symbol = g_hash_table_lookup(names->methods, GSIZE_TO_POINTER(method));
    names->undefined |= !symbol;
    if (!symbol)
        return (struct recent_method){method, names->catalog->unknown, FALSE};
    *recent = (struct recent_method){method, symbol, mono_name_is_hidden(symbol->name)};
    return *recent;
}

const struct symbol *mlpd_method(struct mlpd_names *names, guint64 method)
{
    return find_method(names, method).symbol;
}

const struct stack *mlpd_stack(struct mlpd_names *names, const guint64 *methods, guint count,
                               gboolean is_cut)
{
    const struct stack *stack = is_cut ? names->catalog->cut : names->catalog->root;
    for (guint i = 0; i < count; i++) {
        struct recent_method method = find_method(names, methods[i]);
        if (!method.is_hidden)
            stack = catalog_stack(names->catalog, stack, method.symbol);
    }
    return stack;
}

gboolean mlpd_names_any_undefined(const struct mlpd_names *names)
{
    return names->undefined;
}
