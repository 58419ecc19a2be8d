#include "tests/fuzz/symbol_files.h"
#include "decoder/outputs/json/symbols.h"
#include "decoder/outputs/text/symbols.h"
#include "decoder/symbols/matching.h"

/* Methods can share one long record, so a small file can list gigabytes of lines. */
enum {
    METHODS_READ = 200,
    POINTS_PRINTED = 500
};

static void read_lines(const struct symbol_file *file)
{
    guint32 count = symbol_file_method_count(file);
    gsize point_count = 0;
    for (guint32 i = 0; i < MIN(count, METHODS_READ); i++) {
        g_autoptr(GArray) points = symbol_file_points(file, symbol_file_token(file, i));
        const struct point *point =
            points ? sequence_point_at((struct point *)(void *)points->data, points->len, i) : NULL;
        g_autofree char *source = point ? symbol_file_document(file, point->document) : NULL;
        g_assert_true(!source || g_utf8_validate(source, -1, NULL));
        if (source) {
            struct span digest = symbol_file_checksum(file, point->document).digest;
            g_free(g_memdup2(digest.bytes, digest.size));
        }
        point_count += points ? points->len : 0;
    }
    if (count <= METHODS_READ && point_count <= POINTS_PRINTED)
        print_points(fuzz_nowhere(), file, NULL);
}

void fuzz_use_symbol_file(const struct symbol_file *file)
{
    print_symbol_file(fuzz_nowhere(), file);
    JsonObject *object = symbol_file_as_json(file);
    json_print(fuzz_nowhere(), object);
    json_object_unref(object);
    g_assert_false(symbol_file_matches(file, &(struct image_identity){0}));
    read_lines(file);
}

struct symbol_file *fuzz_symbol_file(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    struct symbol_file *file = symbol_file_parse("input", bytes, &error);
    g_assert_true(file ? !error : g_str_has_prefix(error->message, "input "));
    if (file)
        fuzz_use_symbol_file(file);
    return file;
}
