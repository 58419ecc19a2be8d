#include "decoder/symbols/native.h"

#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <string.h>

struct library_file {
    Dwfl *session;
    Dwfl_Module *module; /* null if there is no usable file */
};

struct native_symbols {
    struct catalog *catalog;
    const char *sysroot;
    char *debug_path;
    Dwfl_Callbacks callbacks;
    GHashTable *files; /* by image */
};

static void free_file(gpointer data)
{
    struct library_file *file = data;
    dwfl_end(file->session);
    g_free(file);
}

struct native_symbols *native_symbols_new(struct catalog *catalog, const char *sysroot)
{
    struct native_symbols *symbols = g_new0(struct native_symbols, 1);
    g_autofree char *root = sysroot ? g_canonicalize_filename(sysroot, NULL) : g_strdup("");
    symbols->catalog = catalog;
    symbols->sysroot = catalog_text(catalog, root);
    symbols->debug_path = g_strconcat(":.debug:", root, "/usr/lib/debug", NULL);
    symbols->callbacks = (Dwfl_Callbacks){.find_debuginfo = dwfl_standard_find_debuginfo,
                                          .debuginfo_path = &symbols->debug_path};
    symbols->files = g_hash_table_new_full(NULL, NULL, NULL, free_file);
    return symbols;
}

void native_symbols_free(struct native_symbols *symbols)
{
    g_hash_table_unref(symbols->files);
    g_free(symbols->debug_path);
    g_free(symbols);
}

static gboolean has_build_id(Dwfl_Module *module, const char *expected)
{
    const unsigned char *bytes;
    GElf_Addr place;
    g_autoptr(GString) actual = g_string_new(NULL);
    int count = dwfl_module_build_id(module, &bytes, &place);
    for (int i = 0; i < count; i++)
        g_string_append_printf(actual, "%02x", bytes[i]);
    return count > 0 && g_str_equal(actual->str, expected);
}

/* Opens PATH if its build id is BUILD_ID. A file without one is refused, because nothing shows that
 * it is the file that ran. */
static gboolean try_path(struct native_symbols *symbols, struct library_file *file,
                         const char *path, const char *build_id)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return FALSE;
    dwfl_end(file->session);
    file->session = dwfl_begin(&symbols->callbacks);
    file->module = dwfl_report_elf(file->session, path, path, -1, 0, TRUE);
    dwfl_report_end(file->session, NULL, NULL);
    if (file->module && !has_build_id(file->module, build_id))
        file->module = NULL;
    return file->module != NULL;
}

static void open_file(struct native_symbols *symbols, struct library_file *file,
                      const struct image *library)
{
    const char *id = library->mvid; /* for a native library, this is its build id */
    if (library->path[0] != '/')    /* the kernel's vDSO, which is no file */
        return;
    g_autofree char *path = g_strconcat(symbols->sysroot, library->path, NULL);
    g_autofree char *debug_file = g_strdup_printf("%s/usr/lib/debug/.build-id/%.2s/%s.debug",
                                                  symbols->sysroot, id, id + MIN(strlen(id), 2));
    if (try_path(symbols, file, path, id) || try_path(symbols, file, debug_file, id))
        return;
    g_autofree char *file_name = g_path_get_basename(library->path);
    struct unusable_library unusable = {catalog_text(symbols->catalog, file_name), library->path,
                                        id, FALSE};
    g_array_append_val(symbols->catalog->unusable_libraries, unusable);
}

static Dwfl_Module *module_of(struct native_symbols *symbols, const struct image *library)
{
    struct library_file *file = g_hash_table_lookup(symbols->files, library);
    if (!file) {
        file = g_new0(struct library_file, 1);
        g_hash_table_insert(symbols->files, (gpointer)library, file);
        open_file(symbols, file, library);
    }
    return file->module;
}

/* Returns the name of the symbol that contains ADDRESS, without its @VERSION, or null. The size is
 * checked because libdwfl falls back on the nearest symbol without a size, whose name would be
 * wrong. */
static char *covering_symbol(Dwfl_Module *module, guint64 address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && *name && offset < symbol.st_size ? g_strndup(name, strcspn(name, "@")) : NULL;
}

struct frame native_symbols_frame(struct native_symbols *symbols, const struct image *library,
                                  guint64 address, guint64 function)
{
    if (!library)
        return (struct frame){symbols->catalog->unknown, NULL};
    Dwfl_Module *module = module_of(symbols, library);
    g_autofree char *file_name = g_path_get_basename(library->path);
    g_autofree char *name = module ? covering_symbol(module, address) : NULL;
    gboolean is_unnamed = !name;
    if (is_unnamed)
        name = g_strdup_printf("%s+0x%" PRIx64, file_name, function);
    struct symbol *symbol = catalog_symbol(symbols->catalog, name, file_name);
    symbol->kind = SYMBOL_NATIVE;
    symbol->is_unnamed = is_unnamed;

    int line = 0;
    Dwfl_Line *row = module ? dwfl_module_getsrc(module, address) : NULL;
    const char *source = row ? dwfl_lineinfo(row, NULL, &line, NULL, NULL, NULL) : NULL;
    return (struct frame){symbol,
                          catalog_location(symbols->catalog, source, (guint64)MAX(line, 0))};
}
