#include "decoder/model/catalog.h"

#include "decoder/model/order.h"
#include "format/events.h"

#include <string.h>

guint hash_pointer_pair(gconstpointer key)
{
    gconstpointer pair[2];
    memcpy(pair, key, sizeof pair);
    return hash_pointers(pair[0], pair[1], NULL);
}

gboolean pointer_pairs_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, 2 * sizeof(gconstpointer)) == 0;
}

static guint hash_image(gconstpointer key)
{
    const struct image *image = key;
    return hash_pointers(image->name, image->path, image->mvid) ^ g_direct_hash(image->identity);
}

static gboolean images_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct image)) == 0;
}

static guint hash_location(gconstpointer key)
{
    const struct location *location = key;
    return hash_pointers(location->file, GSIZE_TO_POINTER(location->line), NULL);
}

int location_compare(const struct location *a, const struct location *b)
{
    if (!a || !b)
        return ASCENDING(a != NULL, b != NULL);
    int order = strcmp(a->file, b->file);
    return order ? order : ASCENDING(a->line, b->line);
}

static gboolean locations_equal(gconstpointer a, gconstpointer b)
{
    return location_compare(a, b) == 0;
}

static guint hash_stack(gconstpointer key)
{
    const struct stack *stack = key;
    return hash_pointers(stack->parent, stack->method, stack->location);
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
    catalog->images = g_ptr_array_new();
    catalog->unusable_libraries = g_array_new(FALSE, FALSE, sizeof(struct unusable_library));
    catalog->identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    catalog->symbols = g_ptr_array_new_with_free_func(g_free);
    catalog->stacks = g_ptr_array_new_with_free_func(g_free);
    catalog->texts = g_string_chunk_new(1 << 16);
    catalog->by_source_name = g_hash_table_new(NULL, NULL);
    catalog->image_set = g_hash_table_new_full(hash_image, images_equal, g_free, NULL);
    catalog->location_set = g_hash_table_new_full(hash_location, locations_equal, g_free, NULL);
    catalog->symbol_set = g_hash_table_new(hash_pointer_pair, pointer_pairs_equal);
    catalog->stack_set = g_hash_table_new(hash_stack, stacks_equal);

    struct stack *root =
        intern(catalog->stack_set, catalog->stacks, &(struct stack){0}, sizeof *root);
    catalog->root = root->plain = root;
    catalog->cut = catalog_stack(catalog, root, catalog_symbol(catalog, CUT_FRAME_NAME, ""));
    ((struct stack *)g_ptr_array_index(catalog->stacks, catalog->cut->index))->cut = TRUE;
    catalog->unknown = catalog_symbol(catalog, "[unknown]", "");
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    g_hash_table_unref(catalog->stack_set);
    g_hash_table_unref(catalog->symbol_set);
    g_hash_table_unref(catalog->location_set);
    g_hash_table_unref(catalog->image_set);
    g_hash_table_unref(catalog->identities);
    if (catalog->namesakes)
        catalog->free_namesakes(catalog->namesakes);
    g_hash_table_unref(catalog->by_source_name);
    g_ptr_array_unref(catalog->images);
    g_array_unref(catalog->unusable_libraries);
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

/* Puts hexadecimal digits in capitals. Any other character becomes '?', which matches no file. */
static void tidy_hex(char *text)
{
    for (; *text; text++)
        *text = g_ascii_isxdigit(*text) || *text == '-' ? g_ascii_toupper(*text) : '?';
}

static const struct image_identity *intern_identity(struct catalog *catalog,
                                                    struct image_identity identity)
{
    struct codeview_entry *pdb = &identity.codeview;
    struct perf_map_entry *map = &identity.perf_map;
    pdb->path = catalog_text(catalog, pdb->path ? pdb->path : "");
    map->path = catalog_text(catalog, map->path ? map->path : "");
    tidy_hex(pdb->guid);
    tidy_hex(map->signature);
    g_autofree char *key =
        g_strdup_printf("%x %x %d %s %x %x %p %s %x %p %s", identity.timestamp, identity.image_size,
                        pdb->format, pdb->guid, pdb->age, pdb->stamp, (const void *)pdb->path,
                        map->signature, map->version, (const void *)map->path, identity.version);
    struct image_identity *known = g_hash_table_lookup(catalog->identities, key);
    if (!known)
        g_hash_table_insert(catalog->identities, g_steal_pointer(&key),
                            known = g_memdup2(&identity, sizeof identity));
    return known;
}

const struct image *catalog_image(struct catalog *catalog, struct image image)
{
    struct image key = {catalog_text(catalog, image.name), catalog_text(catalog, image.path),
                        catalog_text(catalog, image.mvid),
                        image.identity ? intern_identity(catalog, *image.identity) : NULL};
    return intern(catalog->image_set, catalog->images, &key, sizeof key);
}

struct image_identity identity_of_image(const struct image *image)
{
    struct image_identity identity =
        image->identity ? *image->identity : (struct image_identity){0};
    g_strlcpy(identity.mvid, image->mvid, sizeof identity.mvid);
    tidy_hex(identity.mvid);
    return identity;
}

static const char *spell_for_source(struct catalog *catalog, const struct symbol *symbol,
                                    gboolean is_numbered)
{
    g_autofree char *bare = source_name_of(symbol->bare_name, symbol->state_machine, is_numbered);
    g_autofree char *labelled = bare ? g_strconcat(bare, symbol_label(symbol), NULL) : NULL;
    return labelled ? catalog_text(catalog, labelled) : symbol->name;
}

static void set_source_names(struct catalog *catalog, struct symbol *symbol)
{
    symbol->source_name = spell_for_source(catalog, symbol, FALSE);
    symbol->distinct_name =
        symbol->shares_source_name ? spell_for_source(catalog, symbol, TRUE) : symbol->source_name;
}

static void note_shared_source_name(struct catalog *catalog, struct symbol *symbol)
{
    struct symbol *first = g_hash_table_lookup(catalog->by_source_name, symbol->source_name);
    if (!first) {
        g_hash_table_insert(catalog->by_source_name, (gpointer)symbol->source_name, symbol);
    } else if (first->bare_name != symbol->bare_name || first->shares_source_name) {
        first->shares_source_name = symbol->shares_source_name = TRUE;
        set_source_names(catalog, first);
        set_source_names(catalog, symbol);
    }
}

void catalog_drop_source_names(struct catalog *catalog)
{
    for (guint i = 0; i < catalog->symbols->len; i++) {
        struct symbol *symbol = g_ptr_array_index(catalog->symbols, i);
        symbol->source_name = symbol->distinct_name = symbol->name;
    }
}

void catalog_name_state_machines(struct catalog *catalog)
{
    for (guint i = 1; i < catalog->stacks->len; i++) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        const struct symbol *caller = stack->parent->method;
        struct symbol *method = g_ptr_array_index(catalog->symbols, stack->method->index);
        if (method->source_name == method->name || method->state_machine == MACHINE_ASYNC ||
            !caller || caller->kind != SYMBOL_MANAGED)
            continue;
        enum state_machine shown = state_machine_called_by(method->bare_name, caller->bare_name);
        if (shown > method->state_machine) {
            method->state_machine = shown;
            set_source_names(catalog, method);
        }
    }
}

struct symbol *catalog_add_symbol(struct catalog *catalog, const char *name, const char *assembly)
{
    struct symbol *symbol = g_new(struct symbol, 1);
    *symbol = (struct symbol){
        .name = name, .assembly = assembly, .index = catalog->symbols->len, .bare_name = name};
    g_ptr_array_add(catalog->symbols, symbol);
    set_source_names(catalog, symbol);
    if (symbol->source_name != name)
        note_shared_source_name(catalog, symbol);
    return symbol;
}

struct symbol *catalog_find_symbol(const struct catalog *catalog, const char *name,
                                   const char *assembly)
{
    return g_hash_table_lookup(catalog->symbol_set,
                               &(struct symbol){.name = name, .assembly = assembly});
}

struct symbol *catalog_symbol_of_texts(struct catalog *catalog, const char *name,
                                       const char *assembly)
{
    struct symbol *symbol = catalog_find_symbol(catalog, name, assembly);
    if (!symbol)
        g_hash_table_add(catalog->symbol_set, symbol = catalog_add_symbol(catalog, name, assembly));
    return symbol;
}

struct symbol *catalog_symbol(struct catalog *catalog, const char *name, const char *assembly)
{
    return catalog_symbol_of_texts(catalog, catalog_text(catalog, name),
                                   catalog_text(catalog, assembly));
}

struct symbol *catalog_add_namesake(struct catalog *catalog, const struct symbol *first)
{
    return catalog_add_symbol(catalog, first->bare_name, first->assembly);
}

void catalog_set_label(struct catalog *catalog, struct symbol *symbol, const char *label)
{
    if (g_str_equal(symbol_label(symbol), label))
        return;
    if (g_hash_table_lookup(catalog->symbol_set, symbol) == symbol)
        g_hash_table_remove(catalog->symbol_set, symbol);
    g_autofree char *name = g_strconcat(symbol->bare_name, label, NULL);
    symbol->name = catalog_text(catalog, name);
    set_source_names(catalog, symbol);
}

const struct location *catalog_location(struct catalog *catalog, const char *file, guint64 line)
{
    if (!file || !*file || line == 0)
        return NULL;
    struct location key = {catalog_text(catalog, file), line};
    return intern(catalog->location_set, NULL, &key, sizeof key);
}

static struct stack *intern_stack(struct catalog *catalog, const struct stack *parent,
                                  struct frame frame)
{
    struct stack key = {.parent = parent,
                        .method = frame.method,
                        .location = frame.location,
                        .index = catalog->stacks->len,
                        .depth = parent->depth + 1,
                        .cut = parent->cut};
    catalog->greatest_depth = MAX(catalog->greatest_depth, key.depth);
    return intern(catalog->stack_set, catalog->stacks, &key, sizeof key);
}

const struct stack *catalog_stack_at(struct catalog *catalog, const struct stack *parent,
                                     struct frame frame)
{
    struct stack *stack = intern_stack(catalog, parent, frame);
    if (!stack->plain) {
        struct stack *plain =
            intern_stack(catalog, parent->plain, (struct frame){frame.method, NULL});
        stack->plain = plain->plain = plain;
    }
    ((struct stack *)g_ptr_array_index(catalog->stacks, parent->index))->recent_child = stack;
    return stack;
}

const struct stack **catalog_map_stacks(struct catalog *catalog, stack_mapper *map)
{
    guint count = catalog->stacks->len;
    const struct stack **mapped = g_new(const struct stack *, count);
    mapped[0] = catalog->root;
    for (guint i = 1; i < count; i++) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        mapped[i] = map(catalog, mapped[stack->parent->index], stack);
    }
    return mapped;
}

int symbol_compare(const struct symbol *a, const struct symbol *b)
{
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->assembly, b->assembly);
}
