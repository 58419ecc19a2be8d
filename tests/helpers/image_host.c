/* A runtime that reports one image through logprof.h, and spends a fifth of a CPU second in code
 * that belongs to it. Numbers are hexadecimal. It prints the image's address.
 *
 *   image_host OPTIONS mapped FILE RVA          precompiled code, at RVA of the mapped file
 *   image_host OPTIONS code SIGNATURE RVA       likewise, in Given.dll, which has no PE headers
 *   image_host OPTIONS flat FILE TOKEN IL       the compiled method Host:Method, at that IL offset
 */
#include "include/logprof.h"

#include "format/wire.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

enum {
    ROOM = 16 << 20,
    CODE_SIZE = 0x100, /* more than count_down() needs */
};

/* It refers to nothing, so that a copy runs anywhere. */
__attribute__((noinline, no_sanitize("address", "thread", "undefined"))) static void
count_down(volatile unsigned long *left)
{
    while (*left > 0)
        *left -= 1;
}

static void place_code(char *at)
{
    memcpy(at, (const void *)count_down, CODE_SIZE);
    __builtin___clear_cache(at, at + CODE_SIZE);
}

static void run_code(const char *at)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        ((__typeof__(&count_down))at)(&(volatile unsigned long){1000000});
}

static size_t field(const char *at, size_t offset, size_t size)
{
    return wire_fixed((const uint8_t *)at + offset, size);
}

/* As a loader does: the headers, and each section at its RVA. */
static void map_sections(char *to, const char *file)
{
    const char *coff = file + field(file, 0x3C, 4) + 4;
    const char *optional = coff + 20;
    g_assert_cmpuint(field(optional, 56, 4), <=, ROOM);
    memcpy(to, file, field(optional, 60, 4));
    const char *section = optional + field(coff, 16, 2);
    for (size_t left = field(coff, 2, 2); left > 0; left--, section += 40)
        memcpy(to + field(section, 12, 4), file + field(section, 20, 4), field(section, 16, 4));
}

static void report_method(const struct logprof_image *image, const char *code, uint32_t token,
                          uint32_t il_offset)
{
    const struct logprof_definition definition = {
        .size = sizeof definition, .name = "Host:Method", .path = image->path, .token = token};
    logprof_code_load(
        &(struct logprof_code){.size = sizeof(struct logprof_code),
                               .method = logprof_define_method(&definition),
                               .address = code,
                               .code_size = CODE_SIZE,
                               .il_offsets = &(struct logprof_il_offset){0, il_offset},
                               .il_offset_count = 1});
}

static uint32_t hex(const char *text)
{
    return (uint32_t)g_ascii_strtoull(text, NULL, 16);
}

int main(int argc, char **argv)
{
    gboolean is_flat = argc == 6;
    if ((argc != 5 && !is_flat) || logprof_start("image_host", argv[1]) != LOGPROF_OK)
        return 2;
    char *room =
        mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    g_assert_true(room != MAP_FAILED);
    g_autofree char *file = NULL;
    struct logprof_image image = {.size = sizeof image, .path = argv[3], .address = room};
    if (g_str_equal(argv[2], "code")) {
        image.path = "Given.dll";
        image.image_size = ROOM;
        image.map_signature = argv[3];
        image.map_version = 1;
    } else {
        g_assert_true(g_file_get_contents(argv[3], &file, NULL, NULL));
        image.layout = is_flat ? LOGPROF_LAYOUT_FLAT : LOGPROF_LAYOUT_MAPPED;
        if (is_flat)
            image.address = file;
        else
            map_sections(room, file);
    }
    logprof_image_load(&image);
    char *code = is_flat ? room : room + hex(argv[4]);
    place_code(code);
    if (is_flat)
        report_method(&image, code, hex(argv[4]), hex(argv[5]));
    run_code(code);
    logprof_image_unload(&image);
    printf("%" PRIxPTR "\n", (uintptr_t)image.address);
    return 0;
}
