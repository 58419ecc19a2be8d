#include "decoder/outputs/text/symbols.h"

#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/units.h"
#include "decoder/symbols/matching.h"

#include <inttypes.h>

#define PRINT_ROW(out, label, format, ...) print_line(out, "  %-9s " format, label, __VA_ARGS__)

static void print_identity(FILE *out, const struct image_identity *identity)
{
    g_autofree char *pdb = describe_wanted_identity(identity, FILE_PORTABLE_PDB);
    g_autofree char *map = describe_wanted_identity(identity, FILE_R2R_MAP);
    PRINT_ROW(out, "MVID", "%s", *identity->mvid ? identity->mvid : "none");
    if (*identity->version)
        PRINT_ROW(out, "Version", "%s", identity->version);
    if (identity->codeview.format != PDB_NONE)
        PRINT_ROW(out, "CodeView", "%s, for the %s PDB %s", pdb,
                  identity->codeview.format == PDB_PORTABLE ? "portable" : "Windows",
                  identity->codeview.path);
    if (*identity->perf_map.signature)
        PRINT_ROW(out, "PerfMap", "%s, for %s", map, identity->perf_map.path);
}

void print_symbol_file(FILE *out, const struct symbol_file *file)
{
    print_line(out, "%s: %s", file->path, file_kind_names[file->kind].title);
    if (file->kind == FILE_IMAGE) {
        print_identity(out, &file->identity);
        return;
    }
    g_autofree char *identity = describe_found_identity(file);
    PRINT_ROW(out, "identity", "%s", identity);
    if (file->kind == FILE_WINDOWS_PDB) {
        PRINT_ROW(out, "info", "version %u, signature %u, age %u", file->windows.version,
                  file->windows.signature, file->windows.age);
        return;
    }
    gboolean is_map = file->kind == FILE_R2R_MAP;
    if (is_map)
        PRINT_ROW(out, "target", "%s, %s, %s ABI", r2r_map_os(&file->map),
                  r2r_map_architecture(&file->map), r2r_map_abi(&file->map));
    PRINT_ROW(out, "methods", "%s",
              as_count(is_map ? file->map.methods->len : symbol_file_method_count(file)).text);
}

void print_logged_image(FILE *out, const struct image *image)
{
    struct image_identity identity = identity_of_image(image);
    const char *label = image_label(image);
    if (g_str_has_suffix(image->path, label))
        print_line(out, "%s", image->path);
    else
        print_line(out, "%s (no file)", label);
    print_identity(out, &identity);
}

static void print_finding(FILE *out, const char *label, const struct symbol_result *finding)
{
    const struct symbol_file *file = finding->file;
    if (file)
        PRINT_ROW(out, label, "%s (%s%s)", file->path, file_kind_names[file->kind].title,
                  file->kind == FILE_WINDOWS_PDB ? ", whose lines are not read" : "");
    else
        PRINT_ROW(out, label, "%s", "not found");
    for (guint i = 0; i < finding->refusals->len; i++)
        PRINT_ROW(out, "refused", "%s", g_array_index(finding->refusals, struct refusal, i).reason);
}

void print_symbol_findings(FILE *out, const struct image *image, struct symbol_search *search)
{
    print_finding(out, "lines", symbol_search_find(search, image, FOR_LINES));
    if (image->identity && *image->identity->perf_map.signature)
        print_finding(out, "names", symbol_search_find(search, image, FOR_NAMES));
}

static gboolean print_method_points(FILE *out, const struct symbol_file *file, guint32 token)
{
    g_autoptr(GArray) points = symbol_file_points(file, token);
    for (guint i = 0; points && i < points->len; i++) {
        const struct point *point = &g_array_index(points, struct point, i);
        g_autofree char *source = symbol_file_document(file, point->document);
        if (point->line == HIDDEN_LINE)
            print_line(out, "%08x IL_%04x hidden", token, point->il_offset);
        else if (source)
            print_line(out, "%08x IL_%04x %s:%u", token, point->il_offset, source, point->line);
        else
            return FALSE;
    }
    return points != NULL;
}

gboolean print_points(FILE *out, const struct symbol_file *file, GError **error)
{
    guint damaged = 0;
    for (guint32 i = 0; i < symbol_file_method_count(file); i++)
        damaged += !print_method_points(out, file, symbol_file_token(file, i));
    return damaged == 0 ||
           FAIL(error, "%s has damaged lines for %s; copy it again from the build's output",
                file->path, as_many(damaged, "method", "methods").text);
}

void print_perf_map(FILE *out, const struct r2r_map *map, guint64 address, guint64 size)
{
    for (guint i = 0; i < map->methods->len; i++) {
        const struct r2r_method *method = &g_array_index(map->methods, struct r2r_method, i);
        if (size == 0 || (guint64)method->rva + method->size <= size)
            print_line(out, "%" PRIx64 " %x %s", address + method->rva, method->size, method->name);
    }
}
