/* Each mistake that perf passes over in silence, planted in a sound file. */
#include "decoder/readers/jitdump.h"
#include "decoder/readers/perf_map.h"
#include "format/jitdump.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

struct load {
    struct jitdump_record record;
    struct jitdump_load load;
    char name[8];
    char code[8];
};

struct dump {
    struct jitdump_header header;
    struct jitdump_record debug_record;
    struct jitdump_debug_info debug_info;
    struct {
        struct jitdump_line line;
        char file[8];
    } lines[2];
    struct load loads[2];
    struct jitdump_record close;
};

static const struct dump sound_dump = {
    {JITDUMP_MAGIC, 1, 40, 62, 0, 7, 1, 0},
    {JITDUMP_DEBUG_INFO, 80, 2},
    {0x1000, 2},
    {{{0x1000, 3, 0}, "Main.cs"}, {{0x1008, 3, 0}, "Main.cs"}},
    {{{JITDUMP_LOAD, sizeof(struct load), 3}, {7, 7, 0x1000, 0x1000, 8, 1}, "A:First", "code..."},
     {{JITDUMP_LOAD, sizeof(struct load), 4}, {7, 7, 0x2000, 0x2000, 8, 2}, "A:Other", "code..."}},
    {JITDUMP_CLOSE, 16, 5},
};

/* Returns "STATE COUNT: MISTAKES". */
static char *examine(const char *name, const void *bytes, gsize size)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    struct input input;
    g_assert_true(input_open(&input, path, FALSE, NULL));
    struct perf_reading reading = perf_reading_new(NULL, NULL);
    if (jitdump_recognize(&input))
        jitdump_read(&input, &reading);
    else if (perf_map_recognize(&input))
        perf_map_read(&input, &reading);
    input_close(&input);
    g_unlink(path);
    g_rmdir(folder);

    g_autoptr(GPtrArray) mistakes = perf_reading_mistakes(&reading);
    g_ptr_array_add(mistakes, NULL);
    g_autofree char *list = g_strjoinv("; ", (char **)mistakes->pdata);
    perf_reading_clear(&reading);
    return g_strdup_printf("%s %u: %s", reading.damaged ? "damaged" : "usable",
                           (guint)reading.code_count, list);
}

static void expect(const char *name, const void *bytes, gsize size, const char *pattern)
{
    g_autofree char *verdict = examine(name, bytes, size);
    if (!g_pattern_match_simple(pattern, verdict))
        g_test_fail_printf("'%s' is not like '%s'", verdict, pattern);
}

#define EXPECT_AFTER(change, pattern) \
    dump = sound_dump;                \
    change;                           \
    expect("jit-7.dump", &dump, sizeof dump, pattern)

static void test_jitdump_mistakes(void)
{
    struct dump dump;
    EXPECT_AFTER((void)0, "usable 2: ");
    EXPECT_AFTER(dump.header.pid = 8, "usable 2: *jit-PID.dump*");
    EXPECT_AFTER(dump.header.version = 2, "damaged 2: *version*");
    EXPECT_AFTER(dump.header.size = 48, "damaged *size is not 40*");
    EXPECT_AFTER(dump.close.timestamp = G_GUINT64_CONSTANT(1) << 60, "damaged 2: *MONOTONIC*");
    EXPECT_AFTER(dump.loads[1].load.index = 1, "damaged 2: byte 192: a code index is used again*");
    EXPECT_AFTER(dump.loads[1].load.code_size = 4, "damaged 2: *padding follows the code*");
    EXPECT_AFTER(memset(dump.loads[1].name + 1, 0, 7), "usable 2: ");
    EXPECT_AFTER(dump.loads[1].load.code_size = 9, "damaged 2: *lacks its code*");
    EXPECT_AFTER(dump.loads[0].record.id = JITDUMP_CLOSE, "damaged 1: *follow the close*");
    EXPECT_AFTER(dump.loads[1].record.id = 9, "usable 1: *unknown kind*");
    EXPECT_AFTER(dump.loads[1].record.size = 0, "damaged 1: *size is under*");
    EXPECT_AFTER(dump.debug_info.address = 0x2000, "damaged 2: *for other code*");
    EXPECT_AFTER(dump.debug_info.line_count = G_MAXUINT64, "damaged 2: *");
    EXPECT_AFTER(dump.lines[1].line.address = 0x1004, "usable 2: *both ends*");
    EXPECT_AFTER(dump.lines[1].line.address = 0x1048, "usable 2: *outside their code*");
    EXPECT_AFTER(strcpy(dump.lines[1].file, "\xFF"), "usable 2: *shorthand*");
    expect("jit-7.dump", &sound_dump, sizeof sound_dump - 20, "damaged 1: *cut short*");
}

static void test_jitdump_other_byte_order(void)
{
    static const char big_endian[] = "JiTD\0\0\0\1\0\0\0\x28\0\0\0\x16\0\0\0\0\0\0\0\7"
                                     "\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0"
                                     "\0\0\0\3\0\0\0\x10\0\0\0\0\0\0\0\2";
    static const char little_endian[] = "DTiJ\1\0\0\0\x28\0\0\0\x16\0\0\0\0\0\0\0\7\0\0\0"
                                        "\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                        "\3\0\0\0\x10\0\0\0\2\0\0\0\0\0\0\0";
    expect("jit-8.dump", big_endian, sizeof big_endian - 1, "usable 0: byte 0: *header's pid");
    expect("jit-8.dump", little_endian, sizeof little_endian - 1,
           "usable 0: byte 0: *header's pid");
}

static void test_jitdump_survives_any_byte(void)
{
    for (gsize at = sizeof sound_dump.header.magic; at < sizeof sound_dump; at++) {
        struct dump dump = sound_dump;
        ((guint8 *)&dump)[at] = 0xFF;
        expect("jit-7.dump", &dump, sizeof dump, "* ?: *");
    }
}

static void test_perf_map(void)
{
    static const char *const cases[][2] = {
        {"1000 10 A:B (int)\n0x2000 Ff c\n", "usable 2: "},
        {"\n  1000\t10  a \n\n2000 10 b\n", "usable 2: "},
        {"\xEF\xBB\xBF"
         "1000 10 a\r\n2000 10 b\r\n",
         "usable 2: *byte order mark*line 1 and 1 more: *CR LF*"},
        {"1000 10 a\n1008 10 b\n", "usable 2: line 2: code overlaps*"},
        {"1000 10 a\n2000 0 b", "usable 2: *size is zero*no end*"},
        {"1000 10 a\n2000 b\n", "damaged 1: line 2: *START SIZE NAME*"},
        {"a bad day\n", "usable 0: "},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        expect("perf-7.map", cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jitdump/mistakes", test_jitdump_mistakes);
    g_test_add_func("/jitdump/other-byte-order", test_jitdump_other_byte_order);
    g_test_add_func("/jitdump/survives-any-byte", test_jitdump_survives_any_byte);
    g_test_add_func("/perf-map", test_perf_map);
    return g_test_run();
}
