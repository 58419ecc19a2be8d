#include "decoder/symbols/source_search.h"

#include "decoder/symbols/folders.h"
#include "decoder/symbols/search.h"

enum {
    PATH_END_LIMIT = 32 /* the most names at the end of a path that are looked for in a folder */
};

/* What an image's symbol file knows of its sources. */
struct documents {
    const struct image *image;
    const struct symbol_file *symbols; /* may be null */
    GHashTable *numbers;               /* by path */
    GHashTable *files;                 /* struct source_file, by number */
};

struct source_search {
    const struct catalog *catalog;
    const GPtrArray *recordings;
    const struct search_paths *paths;
    char **folders;
    GHashTable *listings;
    GHashTable *symbol_searches; /* by the executable, as a single-file program holds symbols */
    GHashTable *documents;       /* by image */
};

static void free_file(gpointer data)
{
    struct source_file *file = data;
    g_clear_pointer(&file->lines, g_ptr_array_unref);
    g_free(file);
}

static void free_documents(gpointer data)
{
    struct documents *documents = data;
    g_hash_table_unref(documents->numbers);
    g_hash_table_unref(documents->files);
    g_free(documents);
}

struct source_search *source_search_new(const struct catalog *catalog, const GPtrArray *recordings,
                                        const struct search_paths *paths, char **folders)
{
    struct source_search search = {
        catalog,
        recordings,
        paths,
        folders,
        folders_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)symbol_search_free),
        g_hash_table_new_full(NULL, NULL, NULL, free_documents)};
    return g_memdup2(&search, sizeof search);
}

void source_search_free(struct source_search *search)
{
    g_hash_table_unref(search->documents);
    g_hash_table_unref(search->symbol_searches);
    g_hash_table_unref(search->listings);
    g_free(search);
}

static const struct symbol_file *find_symbols(struct source_search *search,
                                              const struct image *image)
{
    const struct symbol_file *file = NULL;
    for (guint i = 0; !file && i < search->recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(search->recordings, i);
        struct symbol_search *symbols =
            g_hash_table_lookup(search->symbol_searches, recording->executable);
        if (!symbols) {
            symbols = symbol_search_new(search->paths);
            symbol_search_set_executable(symbols, recording->executable);
            g_hash_table_insert(search->symbol_searches, (gpointer)recording->executable, symbols);
        }
        file = symbol_search_find(symbols, image, FOR_LINES)->file;
    }
    return file;
}

static struct documents *documents_of(struct source_search *search, const struct image *image)
{
    struct documents *documents = g_hash_table_lookup(search->documents, image);
    if (documents)
        return documents;
    const struct symbol_file *symbols = find_symbols(search, image);
    documents = g_new(struct documents, 1);
    *documents = (struct documents){image, symbols,
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                    g_hash_table_new_full(NULL, NULL, NULL, free_file)};
    for (guint32 number = symbols ? symbol_file_document_count(symbols) : 0; number > 0; number--) {
        char *path = symbol_file_document(symbols, number);
        if (path)
            g_hash_table_insert(documents->numbers, path, GUINT_TO_POINTER(number));
    }
    g_hash_table_insert(search->documents, (gpointer)image, documents);
    return documents;
}

/* Returns 0 if the symbols have no such file. */
static guint32 number_of(const struct documents *documents, const char *path)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(documents->numbers, path));
}

/* Adds the files in FOLDER whose path there is an end of NAMES, the longest first. */
static void add_path_ends(struct source_search *search, const char *folder, char **names,
                          GPtrArray *candidates)
{
    guint count = g_strv_length(names);
    for (guint first = count - MIN(count, PATH_END_LIMIT); first < count; first++)
        folders_find(search->listings, folder, (const char *const *)names + first, candidates);
}

static void add_path_ends_upwards(struct source_search *search, const char *start, char **names,
                                  GPtrArray *candidates)
{
    g_autofree char *folder = g_canonicalize_filename(start, NULL);
    for (char *end = folder + strlen(folder); end && end > folder; end = strrchr(folder, '/')) {
        *end = '\0';
        add_path_ends(search, folder, names, candidates);
    }
}

static GPtrArray *list_candidates(struct source_search *search, const struct image *image,
                                  const char *path)
{
    GPtrArray *candidates = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(candidates, g_strdup(path));
    g_auto(GStrv) names = g_strsplit_set(path, "/\\", -1);
    for (char **folder = search->folders; folder && *folder; folder++)
        add_path_ends(search, *folder, names, candidates);
    if (search->paths->sysroot)
        add_path_ends(search, search->paths->sysroot, names, candidates);
    add_path_ends_upwards(search, ".", names, candidates);
    g_autofree char *beside_image = g_path_get_dirname(image->path);
    add_path_ends_upwards(search, beside_image, names, candidates);
    return candidates;
}

static const struct source_file *file_of(struct source_search *search, struct documents *documents,
                                         const char *path)
{
    guint32 number = number_of(documents, path);
    struct source_file *file = g_hash_table_lookup(documents->files, GUINT_TO_POINTER(number));
    if (file)
        return file;
    file = g_new0(struct source_file, 1);
    g_hash_table_insert(documents->files, GUINT_TO_POINTER(number), file);
    struct source_checksum checksum = symbol_file_checksum(documents->symbols, number);
    g_autoptr(GPtrArray) candidates = list_candidates(search, documents->image, path);
    for (guint i = 0; i < candidates->len && !file->lines; i++) {
        enum source_state state =
            read_source_text(g_ptr_array_index(candidates, i), checksum, &file->lines);
        file->state = MAX(file->state, state);
    }
    return file;
}

static gboolean have_same_file(const struct documents *one, const struct documents *other,
                               const char *path)
{
    struct span digest = symbol_file_checksum(one->symbols, number_of(one, path)).digest;
    struct span other_digest = symbol_file_checksum(other->symbols, number_of(other, path)).digest;
    return digest.size == other_digest.size &&
           (digest.size == 0 || memcmp(digest.bytes, other_digest.bytes, digest.size) == 0);
}

/* Returns the documents of the build that METHOD is from, if they have PATH. Several logs merge
 * their builds, so then any build of the assembly may have given the method some of its lines, and
 * IS_AMBIGUOUS is set if those disagree on the file. */
static struct documents *find_build(struct source_search *search, const struct symbol *method,
                                    const char *path, gboolean *is_ambiguous)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    struct documents *own = NULL;
    for (guint i = 0; i < search->catalog->images->len; i++) {
        const struct image *image = g_ptr_array_index(search->catalog->images, i);
        struct documents *documents =
            image->name == method->assembly ? documents_of(search, image) : NULL;
        if (!documents || !number_of(documents, path))
            continue;
        g_ptr_array_add(builds, documents);
        if (!own && g_strcmp0(image->mvid, method->origin.mvid) == 0)
            own = documents;
    }
    for (guint i = 0; own && search->recordings->len > 1 && i < builds->len; i++)
        *is_ambiguous |= !have_same_file(own, g_ptr_array_index(builds, i), path);
    return own;
}

const struct source_file *source_search_find(struct source_search *search,
                                             const struct symbol *method, const char *path,
                                             GArray *statements)
{
    static const struct source_file unchecked = {SOURCE_NO_CHECKSUM, NULL};
    static const struct source_file ambiguous = {SOURCE_SEVERAL_BUILDS, NULL};
    gboolean is_ambiguous = FALSE;
    struct documents *documents = find_build(search, method, path, &is_ambiguous);
    if (!documents || is_ambiguous)
        return is_ambiguous ? &ambiguous : &unchecked;
    g_autoptr(GArray) points = symbol_file_points(documents->symbols, method->origin.token);
    guint32 number = number_of(documents, path);
    for (guint i = 0; points && i < points->len; i++) {
        const struct point *point = &g_array_index(points, struct point, i);
        if (point->document == number && point->line != HIDDEN_LINE)
            g_array_append_val(statements, point->line);
    }
    return file_of(search, documents, path);
}
