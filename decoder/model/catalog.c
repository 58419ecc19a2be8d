#include "decoder/model/catalog.h"

#include <string.h>

static guint hash_image(gconstpointer key)
{
    const struct image *image = key;
    return hash_pointers(image->name, image->path, image->mvid);
}

static gboolean images_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct image)) == 0;
}

static guint hash_symbol(gconstpointer key)
{
    const struct symbol *symbol = key;
    return hash_pointers(symbol->name, symbol->assembly, NULL);
}

static gboolean symbols_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, offsetof(struct symbol, index)) == 0;
}

static guint hash_stack(gconstpointer key)
{
    const struct stack *stack = key;
    return hash_pointers(stack->parent, stack->method, NULL);
}

static gboolean stacks_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, offsetof(struct stack, index)) == 0;
}

/* Returns the member of SET that equals KEY, adding a copy to SET and to LIST if there is none. */
static gpointer intern(GHashTable *set, GPtrArray *list, gconstpointer key, gsize size)
{
    gpointer member = g_hash_table_lookup(set, key);
    if (!member) {
        member = g_memdup2(key, size);
        g_hash_table_add(set, member);
        if (list)
            g_ptr_array_add(list, member);
    }
    return member;
}

struct catalog *catalog_new(void)
{
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->symbols = g_ptr_array_new_with_free_func(g_free);
    catalog->stacks = g_ptr_array_new_with_free_func(g_free);
    catalog->texts = g_string_chunk_new(1 << 16);
    catalog->image_set = g_hash_table_new_full(hash_image, images_equal, g_free, NULL);
    catalog->symbol_set = g_hash_table_new(hash_symbol, symbols_equal);
    catalog->stack_set = g_hash_table_new(hash_stack, stacks_equal);

    struct stack root = {0};
    catalog->root = intern(catalog->stack_set, catalog->stacks, &root, sizeof root);
    struct stack cut = {catalog->root, catalog_symbol(catalog, "[stack cut]", ""), 1, TRUE, NULL};
    catalog->cut = intern(catalog->stack_set, catalog->stacks, &cut, sizeof cut);
    catalog->unknown = catalog_symbol(catalog, "[unknown]", "");
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    g_hash_table_unref(catalog->stack_set);
    g_hash_table_unref(catalog->symbol_set);
    g_hash_table_unref(catalog->image_set);
    g_string_chunk_free(catalog->texts);
    g_ptr_array_unref(catalog->stacks);
    g_ptr_array_unref(catalog->symbols);
    g_free(catalog);
}

const char *catalog_text(struct catalog *catalog, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert_const(catalog->texts, valid);
}

const struct image *catalog_image(struct catalog *catalog, struct image image)
{
    struct image key = {catalog_text(catalog, image.name), catalog_text(catalog, image.path),
                        catalog_text(catalog, image.mvid)};
    return intern(catalog->image_set, NULL, &key, sizeof key);
}

const struct symbol *catalog_symbol(struct catalog *catalog, const char *name, const char *assembly)
{
    struct symbol key = {catalog_text(catalog, name), catalog_text(catalog, assembly),
                         catalog->symbols->len};
    return intern(catalog->symbol_set, catalog->symbols, &key, sizeof key);
}

const struct stack *catalog_stack(struct catalog *catalog, const struct stack *parent,
                                  const struct symbol *method)
{
    if (!parent->recent_child || parent->recent_child->method != method) {
        struct stack key = {parent, method, catalog->stacks->len, parent->cut, NULL};
        struct stack *writable = g_ptr_array_index(catalog->stacks, parent->index);
        writable->recent_child = intern(catalog->stack_set, catalog->stacks, &key, sizeof key);
    }
    return parent->recent_child;
}

int symbol_compare(const struct symbol *a, const struct symbol *b)
{
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->assembly, b->assembly);
}
