#include "decoder/symbols/search.h"

#include "decoder/symbols/folders.h"
#include "decoder/symbols/matching.h"

struct symbol_search {
    struct search_paths paths;
    const char *executable;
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
    search->executable = "";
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

void symbol_search_set_executable(struct symbol_search *search, const char *path)
{
    search->executable = path;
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
    guint first_bundle;    /* from this index on, they are programs that may hold the image */
};

/* Whether the image may be a part of a single-file program. .NET gives those a name without a
 * folder, unless it has extracted them to a folder that is named after the program. */
static gboolean may_be_bundled(const struct lookup *lookup)
{
    const char *executable = lookup->search->executable;
    if (!*executable || !has_file(lookup->image))
        return FALSE;
    g_autofree char *extracted = g_strconcat("/", file_name_of(executable), "/", NULL);
    return !g_path_is_absolute(lookup->image->path) || strstr(lookup->image->path, extracted);
}

/* Adds the files called NAME that lie beside the process's file NEIGHBOUR, under the sysroot. Any
 * ".." is resolved first, so that it cannot lead out of the sysroot. */
static void add_beside(struct lookup *lookup, const char *neighbour, const char *name)
{
    if (!g_path_is_absolute(neighbour))
        return;
    g_autofree char *path = g_canonicalize_filename(neighbour, "/");
    g_autofree char *folder = g_path_get_dirname(path);
    const char *sysroot = lookup->search->paths.sysroot;
    g_autofree char *rooted = g_build_filename(sysroot ? sysroot : "", folder, NULL);
    folders_find(lookup->search->folders, rooted, (const char *const[]){name, NULL},
                 lookup->candidates);
}

/* Adds the files named START + SUFFIX, from every place that is searched. */
static void add_candidates(struct lookup *lookup, enum file_kind kind, const char *start,
                           const char *suffix)
{
    g_autofree char *name = g_strconcat(start, suffix, NULL);
    g_autofree char *key = symbol_store_key(&lookup->identity, kind);
    GHashTable *folders = lookup->search->folders;
    const char *const flat[] = {name, NULL};
    const char *const stored[] = {name, key, name, NULL};
    for (char **folder = lookup->search->paths.symbol_folders; folder && *folder; folder++) {
        folders_find(folders, *folder, stored, lookup->candidates);
        folders_find(folders, *folder, flat, lookup->candidates);
    }
    add_beside(lookup, lookup->image->path, name);
    if (may_be_bundled(lookup))
        add_beside(lookup, lookup->search->executable, name);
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
    lookup->first_bundle = lookup->candidates->len;
    if (identity->codeview.format == PDB_PORTABLE && may_be_bundled(lookup))
        add_candidates(lookup, FILE_EMBEDDED_PDB, file_name_of(lookup->search->executable), "");
}

/* Returns null without setting ERROR for a folder, or for an image that embeds no PDB. Those have
 * the right name, but do not claim to be symbol files. */
static struct symbol_file *open_candidate(const struct lookup *lookup, guint index, GError **error)
{
    const char *path = g_ptr_array_index(lookup->candidates, index);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return NULL;
    g_autoptr(SymbolFile) file =
        index < lookup->first_bundle
            ? symbol_file_open(path, error)
            : symbol_file_open_bundled(path, image_label(lookup->image), error);
    if (!file || file->kind != FILE_IMAGE)
        return g_steal_pointer(&file);
    return symbol_file_embeds_pdb(file) ? symbol_file_open_embedded(file, error) : NULL;
}

static enum symbol_purpose purpose_of(const struct symbol_file *file)
{
    return file->kind == FILE_R2R_MAP ? FOR_NAMES : FOR_LINES;
}

/* Sets FINDING's file if that candidate matches, and otherwise records why it was refused. */
static void try_candidate(const struct lookup *lookup, guint index, enum symbol_purpose purpose,
                          struct symbol_result *finding)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SymbolFile) file = open_candidate(lookup, index, &error);
    if (!file && !error)
        return;
    if (file && purpose_of(file) != purpose)
        return;
    if (file && symbol_file_matches(file, &lookup->identity)) {
        finding->file = g_steal_pointer(&file);
        return;
    }
    struct refusal refusal = {
        .path = g_utf8_make_valid(g_ptr_array_index(lookup->candidates, index), -1)};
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
    struct lookup lookup = {search, image, identity_of_image(image), candidates, G_MAXUINT};
    list_candidates(&lookup, purpose);
    for (guint i = 0; i < candidates->len && !finding->file; i++)
        try_candidate(&lookup, i, purpose, finding);
    return finding;
}
