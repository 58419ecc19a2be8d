#include "decoder/symbols/managed.h"

#include "decoder/symbols/search.h"

struct managed_symbols {
    struct catalog *catalog;
    struct recording *recording;
    struct symbol_search *search;
    GHashTable *reported; /* the search results that report_finding() has been given */
};

struct managed_symbols *managed_symbols_new(struct catalog *catalog, struct recording *recording,
                                            const struct search_paths *paths)
{
    struct managed_symbols symbols = {catalog, recording, symbol_search_new(paths),
                                      g_hash_table_new(NULL, NULL)};
    return g_memdup2(&symbols, sizeof symbols);
}

void managed_symbols_free(struct managed_symbols *symbols)
{
    g_hash_table_unref(symbols->reported);
    symbol_search_free(symbols->search);
    g_free(symbols);
}

/* Adds a note to the recording for each reason why IMAGE has no usable symbols. */
static void report_finding(struct managed_symbols *symbols, const struct image *image,
                           const struct symbol_result *finding)
{
    struct catalog *catalog = symbols->catalog;
    if (finding->file && finding->file->kind == FILE_WINDOWS_PDB)
        recording_add_note(symbols->recording,
                           g_strdup_printf("%s matches, but lines are not read from Windows PDBs; "
                                           "build with -debug:portable",
                                           finding->file->path));
    if (finding->file)
        return;
    for (guint i = 0; i < finding->refusals->len; i++) {
        const struct refusal *refusal = &g_array_index(finding->refusals, struct refusal, i);
        recording_add_note(symbols->recording, g_strdup(refusal->reason));
        if (!refusal->found)
            continue;
        struct mismatch mismatch = {image, catalog_text(catalog, refusal->path),
                                    catalog_text(catalog, refusal->wanted),
                                    catalog_text(catalog, refusal->found)};
        g_array_append_val(symbols->recording->mismatches, mismatch);
    }
}

static const struct symbol_file *file_for(struct managed_symbols *symbols,
                                          const struct image *image, enum symbol_purpose purpose)
{
    symbol_search_set_executable(symbols->search, symbols->recording->executable);
    const struct symbol_result *finding = symbol_search_find(symbols->search, image, purpose);
    if (g_hash_table_add(symbols->reported, (gpointer)finding))
        report_finding(symbols, image, finding);
    return finding->file;
}

const struct location *managed_symbols_location(struct managed_symbols *symbols,
                                                const struct image *image, guint64 token,
                                                guint64 il_offset)
{
    gboolean is_method = token > METHOD_TOKEN_BASE && token <= METHOD_TOKEN_BASE + METHOD_ROW_LIMIT;
    if (!image || !is_method)
        return NULL;
    const struct symbol_file *file = file_for(symbols, image, FOR_LINES);
    if (!file)
        return NULL;
    g_autoptr(GArray) points = symbol_file_points(file, (guint32)token);
    const struct point *point =
        points ? sequence_point_at((struct point *)(void *)points->data, points->len, il_offset)
               : NULL;
    g_autofree char *source = point ? symbol_file_document(file, point->document) : NULL;
    if (!points || (point && !source))
        recording_add_note(symbols->recording,
                           g_strdup_printf("%s is damaged, so some methods have no lines; copy it "
                                           "again from the build's output",
                                           file->path));
    return source ? catalog_location(symbols->catalog, source, point->line) : NULL;
}

struct frame managed_symbols_frame(struct managed_symbols *symbols, const struct image *image,
                                   guint64 rva)
{
    const struct symbol_file *file = file_for(symbols, image, FOR_NAMES);
    const struct r2r_method *method = file ? r2r_map_find(&file->map, rva) : NULL;
    if (method)
        return (struct frame){catalog_symbol(symbols->catalog, method->name, image->name), NULL};
    g_autofree char *name =
        g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", image_label(image), rva);
    struct symbol *symbol = catalog_symbol(symbols->catalog, name, image_label(image));
    symbol->kind = SYMBOL_NATIVE;
    symbol->is_unnamed = TRUE;
    return (struct frame){symbol, NULL};
}
