/* What no compiler writes: maps as people save them, damaged records, and misleading names. */
#include "decoder/symbols/folders.h"
#include "decoder/symbols/matching.h"

#include <glib/gstdio.h>

#define SIGNATURE "734D59D6DE0E96AA3C77B3E2ED498097"
#define HEADER "FFFFFFFF 00 " SIGNATURE "\nFFFFFFFE 00 1\n"
#define MAP                                                                                      \
    HEADER "FFFFFFFD 00 2\nFFFFFFFC 00 3\nFFFFFFFB 00 1\n00031500 0D A::Größe(int32, int32)\n" \
           "000100AB 10000 B::Long()\n"

static struct symbol_file *parse(const void *data, gsize size, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    return symbol_file_parse("given", bytes, error);
}

static const char *name_at(const struct symbol_file *file, guint64 rva)
{
    const struct r2r_method *method = r2r_map_find(&file->map, rva);
    return method ? method->name : NULL;
}

static void expect_the_map(const char *text, gsize size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SymbolFile) file = parse(text, size, &error);
    g_assert_no_error(error);
    g_assert_true(symbol_file_matches(
        file, &(struct image_identity){.perf_map = {.signature = SIGNATURE, .version = 1}}));
    g_assert_cmpstr(r2r_map_os(&file->map), ==, "Linux");
    g_assert_cmpstr(r2r_map_architecture(&file->map), ==, "x64");
    g_assert_cmpuint(file->map.methods->len, ==, 2);
    g_assert_null(name_at(file, 0x100AA));
    g_assert_cmpstr(name_at(file, 0x100AB), ==, "B::Long()");
    g_assert_cmpstr(name_at(file, 0x200AA), ==, "B::Long()");
    g_assert_null(name_at(file, 0x200AB));
    g_assert_cmpstr(name_at(file, 0x3150C), ==, "A::Größe(int32, int32)");
    g_assert_null(name_at(file, 0x3150D));
    g_assert_null(name_at(file, G_GUINT64_CONSTANT(0x100031500)));
}

static void test_map_spellings(void)
{
    static const char *const changes[][2] = {
        {"\n", "\n"},
        {"\n", "\r\n"},
        {"\n", "\n\n \t\n"},
        {"\n", " \n"},
        {"FFFFFFFF", "\xEF\xBB\xBF"
                     "FFFFFFFF"},
        {"FFFFFFFF", "\r\nFFFFFFFF"},
        {"FFFFFFF", "fffffff"},
        {"AB 1", "ab\t1"},
        {SIGNATURE, "734d59d6de0e96aa3c77b3e2ed498097"},
        {"Long()\n", "Long()"},
        {"FFFFFFFB", "FFFFFFFA 00 a later header line\nFFFFFFFB"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(GString) text = g_string_new(MAP);
        g_assert_cmpuint(g_string_replace(text, changes[i][0], changes[i][1], 0), >, 0);
        expect_the_map(text->str, text->len);
    }
    gsize size;
    g_autofree char *wide = g_convert(MAP, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    expect_the_map(wide, size);
}

static void test_bad_maps(void)
{
    static const char *const cases[][2] = {
        {"FFFFFFFE 00 1\n", "given *: it has no signature line; *"},
        {"FFFFFFFF 00 " SIGNATURE "\nFFFFFFFE 00 2\n", "given *: it is of version 2, *"},
        {"FFFFFFFF 00 734D59D6-DE0E-96AA-3C77-B3E2ED498097\n", "given *: line 1 has the bad *"},
        {HEADER "FFFFFFFF 00 00112233445566778899AABBCCDDEEFF\n", "given *: line 3 *conflicting*"},
        {HEADER "\r\n00001000 0", "given *: line 4 is not an RVA, a size and a name; *"},
        {HEADER "100001000 10 A::B()\n", "given *: line 3 is not an RVA*"},
        {"7f0010002000 10 A:B ()\n", "given is neither an image nor a symbol file; *"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(parse(cases[i][0], strlen(cases[i][0]), &error));
        if (!g_pattern_match_simple(cases[i][1], error->message))
            g_test_fail_printf("'%s' is not like '%s'", error->message, cases[i][1]);
    }
}

static void test_point_at(void)
{
    static const struct point listed[] = {
        {0, HIDDEN_LINE, 1}, {2, 10, 1}, {8, HIDDEN_LINE, 1}, {12, 7, 1}};
    static const guint32 cases[][2] = {{0, 10}, {2, 10}, {9, 10}, {11, 10}, {12, 7}, {999, 7}};
    g_assert_null(sequence_point_at(listed, 1, 0));
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpuint(sequence_point_at(listed, G_N_ELEMENTS(listed), cases[i][0])->line, ==,
                         cases[i][1]);
}

static void describe_point(struct point point, void *text)
{
    g_string_append_printf(text, "%u:%u:%u ", point.il_offset, point.document, point.line);
}

/* Of one method in the first of two documents: "IL:DOCUMENT:LINE ...", or "damaged". */
static void expect_points(const char *record, guint8 size, const char *expected)
{
    static const guint8 row[] = {1, 0, 1, 0};
    guint8 blobs[64] = {0, size};
    memcpy(blobs + 2, record, size);
    struct portable_pdb pdb = {.document_count = 2,
                               .method_count = 1,
                               .metadata = {.blobs = {blobs, 2U + size}, .blob_index_size = 2},
                               .methods = {row, sizeof row}};
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean is_whole = portable_pdb_points(&pdb, METHOD_TOKEN_BASE + 1, describe_point, text);
    g_assert_cmpstr(is_whole ? g_strchomp(text->str) : "damaged", ==, expected);
}

#define EXPECT_POINTS(record, expected) expect_points(record, sizeof(record) - 1, expected)

/* The numbers are the examples of ECMA-335, II.23.2: 0x4000 is C0 00 40 00, -3 is 7B, and -8192 is
 * 80 01. */
static void test_portable_records(void)
{
    EXPECT_POINTS("\0\0\0\1\xC0\0\x40\0\1"
                  "\2\0\1\x7B\0"
                  "\0\2"
                  "\3\0\1\x80\1\0",
                  "0:1:16384 2:1:16381 5:2:8189");
    EXPECT_POINTS("\0\0\0\1\xC0\0\x40", "damaged");   /* cut within a number */
    EXPECT_POINTS("\0\0\0\1\xFF\0\0\0\1", "damaged"); /* no number starts so */
    EXPECT_POINTS("\0\0\0\1\2\1"
                  "\2\0\1\x7B\0",
                  "damaged"); /* line -1 */
    EXPECT_POINTS("\0\0\0\1\2\1"
                  "\0\3"
                  "\2\0\1\2\0",
                  "damaged"); /* a third document */
}

static void expect_key(const struct image_identity *identity, enum file_kind kind, const char *key)
{
    g_autofree char *found = symbol_store_key(identity, kind);
    g_assert_cmpstr(found, ==, key);
}

static void test_store_keys(void)
{
    struct image_identity identity = {
        .timestamp = 0x0542D574,
        .image_size = 0xC2000,
        .codeview = {PDB_WINDOWS, "497B72F6-390A-44FC-878E-5A2D63B6CC4B", 26, 7, "Foo.pdb"}};
    expect_key(&identity, FILE_IMAGE, "0542D574c2000");
    expect_key(&identity, FILE_WINDOWS_PDB, "497B72F6390A44FC878E5A2D63B6CC4B1A");
    identity.codeview.format = PDB_PORTABLE;
    expect_key(&identity, FILE_PORTABLE_PDB, "497B72F6390A44FC878E5A2D63B6CC4BFFFFFFFF");
    expect_key(&identity, FILE_R2R_MAP, NULL);
}

static void test_portable_identity(void)
{
    struct symbol_file file = {
        .kind = FILE_PORTABLE_PDB,
        .portable = {.guid = "497B72F6-390A-44FC-878E-5A2D63B6CC4B", .stamp = 7}};
    struct image_identity image = {
        .codeview = {PDB_PORTABLE, "497B72F6-390A-44FC-878E-5A2D63B6CC4B", 1, 7, ""}};
    g_assert_true(symbol_file_matches(&file, &image));
    image.codeview.stamp = 8;
    g_assert_false(symbol_file_matches(&file, &image));
    image.codeview.stamp = image.codeview.age = 7;
    image.codeview.format = PDB_WINDOWS;
    g_assert_false(symbol_file_matches(&file, &image));
}

static guint count_found(const char *folder, const char *name)
{
    g_autoptr(GHashTable) folders = folders_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    folders_find(folders, folder, (const char *[]){name, NULL}, paths);
    return paths->len;
}

static void test_names_stay_in_their_folder(void)
{
    g_autofree char *outer = g_dir_make_tmp(NULL, NULL);
    g_autofree char *inner = g_build_filename(outer, "Inner", NULL);
    g_assert_no_errno(g_mkdir(inner, 0700));
    g_assert_cmpuint(count_found(outer, "iNNER"), ==, 1);
    g_assert_cmpuint(count_found(inner, ".."), ==, 0);
    g_assert_cmpuint(count_found(inner, "../Inner"), ==, 0);
    g_assert_cmpuint(count_found(outer, inner), ==, 0);
    g_rmdir(inner);
    g_rmdir(outer);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/r2rmap/spellings", test_map_spellings);
    g_test_add_func("/r2rmap/mistakes", test_bad_maps);
    g_test_add_func("/points/hidden", test_point_at);
    g_test_add_func("/portable-pdb/records", test_portable_records);
    g_test_add_func("/portable-pdb/identity", test_portable_identity);
    g_test_add_func("/search/store-keys", test_store_keys);
    g_test_add_func("/search/names-stay-in-their-folder", test_names_stay_in_their_folder);
    return g_test_run();
}
