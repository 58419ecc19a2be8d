#include "decoder/symbols/symbol_file.h"

#include "decoder/model/error.h"
#include "decoder/symbols/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const struct file_kind_names file_kind_names[FILE_KIND_COUNT] = {
    [FILE_IMAGE] = {"image", "PE image"},
    [FILE_PORTABLE_PDB] = {"portable_pdb", "portable PDB"},
    [FILE_EMBEDDED_PDB] = {"embedded_pdb", "embedded PDB"},
    [FILE_WINDOWS_PDB] = {"windows_pdb", "Windows PDB"},
    [FILE_MDB] = {"mdb", "Mono symbol file"},
    [FILE_R2R_MAP] = {"r2rmap", "ReadyToRun PerfMap"},
};

static struct span span_of(GBytes *bytes)
{
    return (struct span){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

/* Returns FILE_KIND_COUNT if the bytes are of no known kind. */
static enum file_kind kind_of(struct span bytes)
{
    if (pe_recognize(bytes))
        return FILE_IMAGE;
    if (cli_metadata_recognize(bytes))
        return FILE_PORTABLE_PDB;
    if (windows_pdb_recognize(bytes))
        return FILE_WINDOWS_PDB;
    if (mdb_recognize(bytes))
        return FILE_MDB;
    if (r2r_map_recognize(bytes))
        return FILE_R2R_MAP;
    return FILE_KIND_COUNT;
}

/* The file's type is checked first, because merely opening a device can have effects. O_NONBLOCK
 * guards against a FIFO that replaces the file after that check. */
int open_regular_file(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        return -1;
    if (S_ISREG(status->st_mode))
        return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    errno = EINVAL;
    return -1;
}

static GBytes *map_file(const char *path, GError **error)
{
    struct stat status;
    int descriptor = open_regular_file(path, &status);
    if (descriptor < 0 && errno == EINVAL) {
        (void)FAIL(error, "%s is not a regular file; give an image or a symbol file", path);
        return NULL;
    }
    g_autoptr(GMappedFile) file =
        descriptor >= 0 ? g_mapped_file_new_from_fd(descriptor, FALSE, NULL) : NULL;
    if (!file)
        (void)FAIL(error, "cannot read %s: %s", path, g_strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

gboolean symbol_file_recognize(const char *path)
{
    g_autoptr(GBytes) bytes = map_file(path, NULL);
    return bytes && kind_of(span_of(bytes)) != FILE_KIND_COUNT;
}

static gboolean open_image(struct symbol_file *file, struct span bytes, GError **error)
{
    if (!pe_open(&file->pe, bytes, PE_FLAT))
        return FAIL(error, "its headers are cut short or damaged");
    if (pe_is_incomplete(&file->pe))
        return FAIL(error, "its debug directory or metadata is cut short or damaged");
    file->identity = pe_identity(&file->pe);
    return TRUE;
}

static gboolean open_content(struct symbol_file *file, GError **error)
{
    struct span bytes = span_of(file->bytes);
    switch (file->kind) {
    case FILE_IMAGE:
        return open_image(file, bytes, error);
    case FILE_WINDOWS_PDB:
        return windows_pdb_open(&file->windows, bytes, error);
    case FILE_MDB:
        return mdb_open(&file->mdb, bytes, error);
    case FILE_R2R_MAP:
        return r2r_map_open(&file->map, bytes, error);
    default: {
        const char *problem = portable_pdb_open(&file->portable, bytes);
        return !problem || FAIL(error, "%s", problem);
    }
    }
}

static struct symbol_file *refuse(const char *path, enum file_kind kind, const char *cause,
                                  GError **error)
{
    (void)FAIL(error, "%s is no usable %s: %s; copy it again from the build's output", path,
               file_kind_names[kind].title, cause);
    return NULL;
}

static struct symbol_file *open_as(enum file_kind kind, const char *path, GBytes *bytes,
                                   GError **error)
{
    g_autoptr(SymbolFile) file = g_new0(struct symbol_file, 1);
    file->kind = kind;
    file->path = g_utf8_make_valid(path, -1);
    file->bytes = g_bytes_ref(bytes);
    g_autoptr(GError) cause = NULL;
    return open_content(file, &cause) ? g_steal_pointer(&file)
                                      : refuse(path, kind, cause->message, error);
}

struct symbol_file *symbol_file_parse(const char *path, GBytes *bytes, GError **error)
{
    enum file_kind kind = kind_of(span_of(bytes));
    if (kind != FILE_KIND_COUNT)
        return open_as(kind, path, bytes, error);
    (void)FAIL(
        error, "%s %s; give a .dll, .exe, .pdb, .mdb or .ni.r2rmap file as the build wrote it",
        path, g_bytes_get_size(bytes) ? "is neither an image nor a symbol file" : "is empty");
    return NULL;
}

struct symbol_file *symbol_file_open(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = map_file(path, error);
    return bytes ? symbol_file_parse(path, bytes, error) : NULL;
}

struct symbol_file *symbol_file_open_bundled(const char *path, const char *name, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) executable = map_file(path, NULL);
    g_autoptr(GBytes) bytes = executable ? bundle_extract(executable, name, &cause) : NULL;
    if (cause)
        (void)FAIL(error,
                   "%s is no usable single-file program: %s; copy it again from the build's output",
                   path, cause->message);
    g_autofree char *inner_path = g_strdup_printf("%s in %s", name, path);
    return bytes ? symbol_file_parse(inner_path, bytes, error) : NULL;
}

void symbol_file_free(struct symbol_file *file)
{
    if (file->kind == FILE_R2R_MAP)
        r2r_map_clear(&file->map);
    g_bytes_unref(file->bytes);
    g_free(file->path);
    g_free(file);
}

gboolean symbol_file_embeds_pdb(const struct symbol_file *file)
{
    return file->kind == FILE_IMAGE && pe_embedded_pdb(&file->pe).bytes;
}

struct symbol_file *symbol_file_open_embedded(const struct symbol_file *file, GError **error)
{
    struct span inflated;
    const char *problem = portable_pdb_inflate(pe_embedded_pdb(&file->pe), &inflated);
    if (problem)
        return refuse(file->path, FILE_IMAGE, problem, error);
    g_autoptr(GBytes) bytes = g_bytes_new_take((void *)inflated.bytes, inflated.size);
    return open_as(FILE_EMBEDDED_PDB, file->path, bytes, error);
}

static gboolean is_portable(const struct symbol_file *file)
{
    return file->kind == FILE_PORTABLE_PDB || file->kind == FILE_EMBEDDED_PDB;
}

guint32 symbol_file_method_count(const struct symbol_file *file)
{
    if (is_portable(file))
        return file->portable.method_count;
    return file->kind == FILE_MDB ? file->mdb.method_count : 0;
}

guint32 symbol_file_token(const struct symbol_file *file, guint32 index)
{
    return is_portable(file) ? METHOD_TOKEN_BASE + 1 + index : mdb_token(&file->mdb, index);
}

static void append_point(struct point point, void *points)
{
    g_array_append_val(points, point);
}

GArray *symbol_file_points(const struct symbol_file *file, guint32 token)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(struct point));
    gboolean whole = TRUE;
    if (is_portable(file))
        whole = portable_pdb_points(&file->portable, token, append_point, points);
    else if (file->kind == FILE_MDB)
        whole = mdb_points(&file->mdb, token, points);
    return whole ? g_steal_pointer(&points) : NULL;
}

char *symbol_file_document(const struct symbol_file *file, guint32 document)
{
    if (!is_portable(file))
        return mdb_document(&file->mdb, document);
    char path[SOURCE_PATH_LIMIT + 2];
    return portable_pdb_document(&file->portable, document, path) ? g_utf8_make_valid(path, -1)
                                                                  : NULL;
}

guint32 symbol_file_document_count(const struct symbol_file *file)
{
    if (is_portable(file))
        return file->portable.document_count;
    return file->kind == FILE_MDB ? file->mdb.document_count : 0;
}

struct source_checksum symbol_file_checksum(const struct symbol_file *file, guint32 document)
{
    return is_portable(file) ? portable_pdb_checksum(&file->portable, document)
                             : mdb_checksum(&file->mdb, document);
}
