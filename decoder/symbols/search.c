#include "decoder/symbols/search.h"

#include "decoder/symbols/folders.h"
#include "decoder/symbols/matching.h"

struct symbol_search {
    struct search_paths paths;
    GHashTable *folders;
    GHashTable *findings[PURPOSE_COUNT]; /* by key_of() */
};

static void clear_refusal(gpointer data)
{
    struct refusal *refusal = data;
    g_free(refusal->path);
    g_free(refusal->reason);
    g_free(refusal->wanted);
    g_free(refusal->found);
}

static void free_finding(gpointer data)
{
    struct finding *finding = data;
    g_clear_pointer(&finding->file, symbol_file_free);
    g_array_unref(finding->refusals);
    g_free(finding);
}

struct symbol_search *symbol_search_new(const struct search_paths *paths)
{
    struct symbol_search *search = g_new0(struct symbol_search, 1);
    if (paths)
        search->paths = *paths;
    search->folders = folders_new();
    for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        search->findings[purpose] =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_finding);
    return search;
}

void symbol_search_free(struct symbol_search *search)
{
    for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        g_hash_table_unref(search->findings[purpose]);
    g_hash_table_unref(search->folders);
    g_free(search);
}

const char *file_name_of(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            name = at + 1;
    return name;
}

/* Mono names an image that it loads from memory after its address. */
static gboolean has_file(const struct image *image)
{
    const char *name = file_name_of(image->path);
    return *name && !(*image->name && g_str_has_prefix(name, "data-0x"));
}

const char *image_label(const struct image *image)
{
    return has_file(image) ? file_name_of(image->path) : image->name;
}

/* All loads of one build from memory share their findings. The catalog has each part only once. */
static char *key_of(const struct image *image)
{
    return g_strdup_printf("%p %p %p %p", (const void *)image->name,
                           has_file(image) ? (const void *)image->path : NULL,
                           (const void *)image->mvid, (const void *)image->identity);
}

/* The length of its label without .dll or .exe. */
static gsize stem_length(const struct image *image)
{
    const char *label = image_label(image);
    const char *dot = strrchr(label, '.');
    return dot && (g_ascii_strcasecmp(dot, ".dll") == 0 || g_ascii_strcasecmp(dot, ".exe") == 0)
               ? (gsize)(dot - label)
               : strlen(label);
}

/* The candidates for one image. */
struct hunt {
    struct symbol_search *search;
    const struct image *image;
    struct image_identity identity;
    GPtrArray *candidates;
};

/* Dots are resolved first, so that they cannot climb out of the sysroot. */
static char *folder_beside(const struct hunt *hunt)
{
    if (!g_path_is_absolute(hunt->image->path))
        return NULL;
    g_autofree char *path = g_canonicalize_filename(hunt->image->path, "/");
    g_autofree char *folder = g_path_get_dirname(path);
    const char *sysroot = hunt->search->paths.sysroot;
    return g_build_filename(sysroot ? sysroot : "", folder, NULL);
}

static void add_name(struct hunt *hunt, enum file_kind kind, const char *start, const char *ending)
{
    g_autofree char *name = g_strconcat(start, ending, NULL);
    g_autofree char *key = store_key(&hunt->identity, kind);
    g_autofree char *beside = folder_beside(hunt);
    GHashTable *folders = hunt->search->folders;
    const char *const flat[] = {name, NULL};
    const char *const stored[] = {name, key, name, NULL};
    for (char **folder = hunt->search->paths.symbol_folders; folder && *folder; folder++) {
        folders_find(folders, *folder, stored, hunt->candidates);
        folders_find(folders, *folder, flat, hunt->candidates);
    }
    if (beside)
        folders_find(folders, beside, flat, hunt->candidates);
}

/* An image that was loaded from memory has only its assembly's name to go by. */
static void add_image_names(struct hunt *hunt, enum file_kind kind, const char *ending)
{
    add_name(hunt, kind, image_label(hunt->image), ending);
    g_autofree char *library = g_strconcat(hunt->image->name, ".dll", NULL);
    g_autofree char *program = g_strconcat(hunt->image->name, ".exe", NULL);
    if (image_label(hunt->image)[stem_length(hunt->image)] == '\0') {
        add_name(hunt, kind, library, ending);
        add_name(hunt, kind, program, ending);
    }
}

static void add_stated_name(struct hunt *hunt, enum file_kind kind, const char *path,
                            const char *ending)
{
    g_autofree char *stem = g_strndup(image_label(hunt->image), stem_length(hunt->image));
    add_name(hunt, kind, file_name_of(path), "");
    add_name(hunt, kind, stem, ending);
}

static void list_candidates(struct hunt *hunt, enum symbol_purpose purpose)
{
    const struct image_identity *identity = &hunt->identity;
    if (purpose == FOR_NAMES) {
        if (*identity->perf_map.signature)
            add_stated_name(hunt, FILE_R2R_MAP, identity->perf_map.path, ".ni.r2rmap");
        return;
    }
    /* An .mdb comes first: the Windows PDB that it was made from would give no lines. */
    if (*identity->mvid)
        add_image_names(hunt, FILE_MDB, ".mdb");
    if (identity->codeview.format != PDB_NONE)
        add_stated_name(hunt, FILE_PORTABLE_PDB, identity->codeview.path, ".pdb");
    if (identity->codeview.format == PDB_PORTABLE)
        add_image_names(hunt, FILE_EMBEDDED_PDB, "");
}

/* Null without an error for what has the name, but makes no claim to be symbols. */
static struct symbol_file *open_candidate(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return NULL;
    g_autoptr(SymbolFile) file = symbol_file_open(path, error);
    if (!file || file->kind != FILE_IMAGE)
        return g_steal_pointer(&file);
    return symbol_file_embeds_pdb(file) ? symbol_file_open_embedded(file, error) : NULL;
}

static void try_candidate(const struct hunt *hunt, const char *path, enum symbol_purpose purpose,
                          struct finding *finding)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SymbolFile) file = open_candidate(path, &error);
    if (!error && (!file || (file->kind == FILE_R2R_MAP) != (purpose == FOR_NAMES)))
        return;
    if (file && symbol_file_matches(file, &hunt->identity)) {
        finding->file = g_steal_pointer(&file);
        return;
    }
    struct refusal refusal = {.path = g_utf8_make_valid(path, -1)};
    if (error) {
        refusal.reason = g_utf8_make_valid(error->message, -1);
    } else {
        refusal.wanted = identity_wanted(&hunt->identity, file->kind);
        refusal.found = identity_found(file);
        refusal.reason =
            g_strdup_printf("%s is from another build and is not used: it has %s, but "
                            "%s has %s; give that build's symbols with --symbols",
                            refusal.path, refusal.found, image_label(hunt->image), refusal.wanted);
    }
    g_array_append_val(finding->refusals, refusal);
}

const struct finding *symbol_search_find(struct symbol_search *search, const struct image *image,
                                         enum symbol_purpose purpose)
{
    g_autofree char *key = key_of(image);
    struct finding *finding = g_hash_table_lookup(search->findings[purpose], key);
    if (finding)
        return finding;
    finding = g_new0(struct finding, 1);
    finding->refusals = g_array_new(FALSE, FALSE, sizeof(struct refusal));
    g_array_set_clear_func(finding->refusals, clear_refusal);
    g_hash_table_insert(search->findings[purpose], g_steal_pointer(&key), finding);

    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    struct hunt hunt = {search, image, identity_of_image(image), candidates};
    list_candidates(&hunt, purpose);
    for (guint i = 0; i < candidates->len && !finding->file; i++)
        try_candidate(&hunt, g_ptr_array_index(candidates, i), purpose, finding);
    return finding;
}
