#include "decoder/analyses/own_assemblies.h"

#include "format/assembly_names.h"

#include <string.h>

/* What the methods of an assembly tell about it. */
struct evidence {
    const char *source;         /* of any method; null if the assembly has no symbols here */
    const struct symbol *entry; /* its Main, if the logs have that */
};

struct survey {
    const struct catalog *catalog;
    GHashTable *evidence; /* by the assembly's name */
    char *core_folder;    /* of the core library; null if the logs do not have it */
};

/* The main assembly of one process. */
struct main_assembly {
    gboolean has_symbols;
    char *folder;
    char *family;
    char *entry_family; /* null if Main is unknown */
    char *source_tree;  /* null if it is unknown, or says nothing */
};

static gboolean is_entry_point(const struct symbol *method)
{
    return strstr(method->name, ":Main (") || strstr(method->name, ":<Main>");
}

static GHashTable *gather_evidence(const struct catalog *catalog)
{
    GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < catalog->symbols->len; i++) {
        const struct symbol *symbol = g_ptr_array_index(catalog->symbols, i);
        if (symbol->kind != SYMBOL_MANAGED || !*symbol->assembly)
            continue;
        struct evidence *evidence = g_hash_table_lookup(table, symbol->assembly);
        if (!evidence) {
            evidence = g_new0(struct evidence, 1);
            g_hash_table_insert(table, (gpointer)symbol->assembly, evidence);
        }
        if (!evidence->entry && is_entry_point(symbol))
            evidence->entry = symbol;
        if (symbol->start && (!evidence->source || symbol == evidence->entry))
            evidence->source = symbol->start->file;
    }
    return table;
}

static struct evidence evidence_on(const struct survey *survey, const struct image *image)
{
    const struct evidence *evidence = g_hash_table_lookup(survey->evidence, image->name);
    return evidence ? *evidence : (struct evidence){0};
}

/* The first word of a dotted name, or the first two where the first is a vendor's. */
static char *family_of(const char *name)
{
    gsize length = strcspn(name, ".:/");
    gboolean is_vendor = is_in_family(name, "Microsoft") || is_in_family(name, "System") ||
                         is_in_family(name, "Mono");
    if (is_vendor && name[length] == '.')
        length += 1 + strcspn(name + length + 1, ".:/");
    return g_strndup(name, length);
}

/* The family of the namespace that METHOD is in, or null for the global one. */
static char *namespace_family(const struct symbol *method)
{
    char *family = family_of(method->name);
    if (method->name[strlen(family)] != '.')
        g_clear_pointer(&family, g_free);
    return family;
}

/* The path of an embedded PDB is a bare name. */
static gboolean has_embedded_symbols(const struct image *image)
{
    return image->identity && image->identity->codeview.format != PDB_NONE &&
           !strpbrk(image->identity->codeview.path, "/\\");
}

/* A path on the machine that built the image, with forward slashes. Null if none is known. */
static char *build_path(const struct survey *survey, const struct image *image)
{
    const char *pdb = image->identity ? image->identity->codeview.path : "";
    const char *path = strpbrk(pdb, "/\\") ? pdb : evidence_on(survey, image).source;
    return path ? g_strdelimit(g_strdup(path), "\\", '/') : NULL;
}

/* The folder that holds the image's project and its siblings, with a slash at the end. Reproducible
 * builds call every repository /_/, so that one identifies nothing. */
static char *source_tree_of(const struct survey *survey, const struct image *image)
{
    g_autofree char *path = build_path(survey, image);
    if (!path || g_str_has_prefix(path, "/_"))
        return NULL;
    char *output = strstr(path, "/obj/");
    char *end = output ? output : strrchr(path, '/');
    if (!end)
        return NULL;
    *end = '\0';
    end = strrchr(path, '/');
    return end && end > path ? g_strndup(path, (gsize)(end - path) + 1) : NULL;
}

static gboolean is_beneath(const char *path, const char *folder)
{
    return folder && g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

/* Whether it came with the runtime. A self-contained program shares its folder with those. */
static gboolean is_installed(const struct survey *survey, const struct image *image,
                             const char *main_folder)
{
    return strstr(image->path, "/shared/Microsoft.") || strstr(image->path, "/mono/gac/") ||
           (g_strcmp0(survey->core_folder, main_folder) != 0 &&
            is_beneath(image->path, survey->core_folder));
}

static gboolean is_named_like(const struct survey *survey, const struct main_assembly *main,
                              const struct image *image)
{
    g_autofree char *family = family_of(image->name);
    if (g_ascii_strcasecmp(family, main->family) == 0 || g_strcmp0(family, main->entry_family) == 0)
        return TRUE;
    /* What one of Microsoft's own programs brings along is a part of it, as MSBuild is of the SDK.
     */
    return main->entry_family && is_in_family(main->entry_family, "Microsoft") &&
           is_in_family(image->name, "Microsoft") && is_beneath(image->path, main->folder) &&
           g_strcmp0(survey->core_folder, main->folder) != 0;
}

/* A package's symbols are embedded or not there, while a project's are put beside it. */
static gboolean is_built_with(const struct survey *survey, const struct main_assembly *main,
                              const struct image *image)
{
    gboolean has_symbols = evidence_on(survey, image).source != NULL;
    if (has_symbols && !has_embedded_symbols(image) && !is_framework_assembly(image->name))
        return TRUE;
    g_autofree char *path = build_path(survey, image);
    return (has_symbols || !main->has_symbols) && path && main->source_tree &&
           g_str_has_prefix(path, main->source_tree);
}

static void add_relatives(const struct survey *survey, const struct image *image, GHashTable *own)
{
    struct evidence evidence = evidence_on(survey, image);
    struct main_assembly main = {.has_symbols = evidence.source != NULL,
                                 .folder = g_path_get_dirname(image->path),
                                 .family = family_of(image->name),
                                 .entry_family =
                                     evidence.entry ? namespace_family(evidence.entry) : NULL,
                                 .source_tree = source_tree_of(survey, image)};
    g_hash_table_add(own, (gpointer)image->name);
    for (guint i = 0; i < survey->catalog->images->len; i++) {
        const struct image *other = g_ptr_array_index(survey->catalog->images, i);
        if (*other->name && !is_installed(survey, other, main.folder) &&
            (is_named_like(survey, &main, other) || is_built_with(survey, &main, other)))
            g_hash_table_add(own, (gpointer)other->name);
    }
    g_free(main.folder);
    g_free(main.family);
    g_free(main.entry_family);
    g_free(main.source_tree);
}

/* PROGRAM is like "mono app.exe", or like "app" where a launcher has the assembly's name. */
static gboolean is_started_by(const struct image *image, const char *program)
{
    g_autofree char *file = g_path_get_basename(image->path);
    g_autofree char *last_word = g_strconcat(" ", file, NULL);
    return g_str_has_suffix(program, last_word) || g_str_equal(program, image->name);
}

/* Under a host with another name, the first assembly from outside the framework stands in. */
static const struct image *find_main(const struct survey *survey, const struct recording *recording)
{
    g_autofree char *program = recording_program(recording);
    const struct image *first = NULL;
    for (guint i = 0; i < survey->catalog->images->len; i++) {
        const struct image *image = g_ptr_array_index(survey->catalog->images, i);
        if (!*image->name)
            continue;
        if (program && is_started_by(image, program))
            return image;
        if (!first && !is_framework_assembly(image->name) &&
            !is_installed(survey, image, survey->core_folder))
            first = image;
    }
    return first;
}

static char *find_core_folder(const struct catalog *catalog)
{
    for (guint i = 0; i < catalog->images->len; i++) {
        const struct image *image = g_ptr_array_index(catalog->images, i);
        if (g_str_equal(image->name, "mscorlib") ||
            g_str_equal(image->name, "System.Private.CoreLib"))
            return g_path_get_dirname(image->path);
    }
    return NULL;
}

GHashTable *own_assemblies(const struct catalog *catalog, const GPtrArray *recordings)
{
    struct survey survey = {catalog, gather_evidence(catalog), find_core_folder(catalog)};
    GHashTable *own = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) mains = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < recordings->len; i++) {
        const struct image *main = find_main(&survey, g_ptr_array_index(recordings, i));
        if (main && g_hash_table_add(mains, (gpointer)main))
            add_relatives(&survey, main, own);
    }
    g_hash_table_unref(survey.evidence);
    g_free(survey.core_folder);
    return own;
}
