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
    struct symbol_result *finding = data;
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

/* Whether the image was loaded from a file. Mono names one that it loads from memory
 * "data-0xADDRESS". */
static gboolean has_file(const struct image *image)
{
    const char *name = file_name_of(image->path);
    return *name && !(*image->name && g_str_has_prefix(name, "data-0x"));
}

const char *image_label(const struct image *image)
{
    return has_file(image) ? file_name_of(image->path) : image->name;
}

/* Returns the key under which the image's result is cached. Every load of one build from memory
 * gets the same key. The catalog stores each of these values once, so their addresses identify
 * them. */
static char *key_of(const struct image *image)
{
    return g_strdup_printf("%p %p %p %p", (const void *)image->name,
                           has_file(image) ? (const void *)image->path : NULL,
                           (const void *)image->mvid, (const void *)image->identity);
}

/* Returns the length of the image's label without a final .dll or .exe. */
static gsize stem_length(const struct image *image)
{
    const char *label = image_label(image);
    const char *dot = strrchr(label, '.');
    return dot && (g_ascii_strcasecmp(dot, ".dll") == 0 || g_ascii_strcasecmp(dot, ".exe") == 0)
               ? (gsize)(dot - label)
               : strlen(label);
}

/* The state of the search for one image's symbols. */
struct lookup {
    struct symbol_search *search;
    const struct image *image;
    struct image_identity identity;
    GPtrArray *candidates; /* paths of existing files, in the order in which to try them */
};

/* Returns the image's folder under the sysroot, or null. Any ".." is resolved first, so that it
 * cannot lead out of the sysroot. */
static char *folder_of_image(const struct lookup *lookup)
{
    if (!g_path_is_absolute(lookup->image->path))
        return NULL;
    g_autofree char *path = g_canonicalize_filename(lookup->image->path, "/");
    g_autofree char *folder = g_path_get_dirname(path);
    const char *sysroot = lookup->search->paths.sysroot;
    return g_build_filename(sysroot ? sysroot : "", folder, NULL);
}

/* Adds the files named START + SUFFIX, from every place that is searched. */
static void add_candidates(struct lookup *lookup, enum file_kind kind, const char *start,
                           const char *suffix)
{
    g_autofree char *name = g_strconcat(start, suffix, NULL);
    g_autofree char *key = symbol_store_key(&lookup->identity, kind);
    g_autofree char *image_folder = folder_of_image(lookup);
    GHashTable *folders = lookup->search->folders;
    const char *const flat[] = {name, NULL};
    const char *const stored[] = {name, key, name, NULL};
    for (char **folder = lookup->search->paths.symbol_folders; folder && *folder; folder++) {
        folders_find(folders, *folder, stored, lookup->candidates);
        folders_find(folders, *folder, flat, lookup->candidates);
    }
    if (image_folder)
        folders_find(folders, image_folder, flat, lookup->candidates);
}

/* Adds the files whose name is the image's plus SUFFIX. An image that was loaded from memory has
 * only its assembly's name, so both .dll and .exe are tried for it. */
static void add_named_after_image(struct lookup *lookup, enum file_kind kind, const char *suffix)
{
    add_candidates(lookup, kind, image_label(lookup->image), suffix);
    g_autofree char *library = g_strconcat(lookup->image->name, ".dll", NULL);
    g_autofree char *program = g_strconcat(lookup->image->name, ".exe", NULL);
    if (image_label(lookup->image)[stem_length(lookup->image)] == '\0') {
        add_candidates(lookup, kind, library, suffix);
        add_candidates(lookup, kind, program, suffix);
    }
}

/* Adds the files with the name in PATH, which the image states, and then those named like the image
 * with SUFFIX in place of its extension. */
static void add_stated_and_usual_name(struct lookup *lookup, enum file_kind kind, const char *path,
                                      const char *suffix)
{
    g_autofree char *stem = g_strndup(image_label(lookup->image), stem_length(lookup->image));
    add_candidates(lookup, kind, file_name_of(path), "");
    add_candidates(lookup, kind, stem, suffix);
}

static void list_candidates(struct lookup *lookup, enum symbol_purpose purpose)
{
    const struct image_identity *identity = &lookup->identity;
    if (purpose == FOR_NAMES) {
        if (*identity->perf_map.signature)
            add_stated_and_usual_name(lookup, FILE_R2R_MAP, identity->perf_map.path, ".ni.r2rmap");
        return;
    }
    /* An .mdb is tried first, because the Windows PDB that it was converted from would match too,
     * but gives no lines. */
    if (*identity->mvid)
        add_named_after_image(lookup, FILE_MDB, ".mdb");
    if (identity->codeview.format != PDB_NONE)
        add_stated_and_usual_name(lookup, FILE_PORTABLE_PDB, identity->codeview.path, ".pdb");
    if (identity->codeview.format == PDB_PORTABLE)
        add_named_after_image(lookup, FILE_EMBEDDED_PDB, "");
}

/* Returns null without setting ERROR for a folder, or for an image that embeds no PDB. Those have
 * the right name, but do not claim to be symbol files. */
static struct symbol_file *open_candidate(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return NULL;
    g_autoptr(SymbolFile) file = symbol_file_open(path, error);
    if (!file || file->kind != FILE_IMAGE)
        return g_steal_pointer(&file);
    return symbol_file_embeds_pdb(file) ? symbol_file_open_embedded(file, error) : NULL;
}

static enum symbol_purpose purpose_of(const struct symbol_file *file)
{
    return file->kind == FILE_R2R_MAP ? FOR_NAMES : FOR_LINES;
}

/* Sets FINDING's file if PATH matches the image, and otherwise records why it was refused. */
static void try_candidate(const struct lookup *lookup, const char *path,
                          enum symbol_purpose purpose, struct symbol_result *finding)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SymbolFile) file = open_candidate(path, &error);
    if (!file && !error)
        return;
    if (file && purpose_of(file) != purpose)
        return;
    if (file && symbol_file_matches(file, &lookup->identity)) {
        finding->file = g_steal_pointer(&file);
        return;
    }
    struct refusal refusal = {.path = g_utf8_make_valid(path, -1)};
    if (error) {
        refusal.reason = g_utf8_make_valid(error->message, -1);
    } else {
        refusal.wanted = describe_wanted_identity(&lookup->identity, file->kind);
        refusal.found = describe_found_identity(file);
        refusal.reason = g_strdup_printf("%s is from another build and is not used: it has %s, but "
                                         "%s has %s; give that build's symbols with --symbols",
                                         refusal.path, refusal.found, image_label(lookup->image),
                                         refusal.wanted);
    }
    g_array_append_val(finding->refusals, refusal);
}

const struct symbol_result *symbol_search_find(struct symbol_search *search,
                                               const struct image *image,
                                               enum symbol_purpose purpose)
{
    g_autofree char *key = key_of(image);
    struct symbol_result *finding = g_hash_table_lookup(search->findings[purpose], key);
    if (finding)
        return finding;
    finding = g_new0(struct symbol_result, 1);
    finding->refusals = g_array_new(FALSE, FALSE, sizeof(struct refusal));
    g_array_set_clear_func(finding->refusals, clear_refusal);
    g_hash_table_insert(search->findings[purpose], g_steal_pointer(&key), finding);

    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    struct lookup lookup = {search, image, identity_of_image(image), candidates};
    list_candidates(&lookup, purpose);
    for (guint i = 0; i < candidates->len && !finding->file; i++)
        try_candidate(&lookup, g_ptr_array_index(candidates, i), purpose, finding);
    return finding;
}
