/* The file behind each image: PE headers, and one section with a debug directory and the name. */
#include "runtime_stub/stub.h"

#include "format/wire.h"

#include <string.h>

enum {
    COFF = 0x40,
    OPTIONAL = COFF + 24,
    DIRECTORIES = OPTIONAL + 112,
    SECTION_HEADER = DIRECTORIES + 16 * 8,
    SECTION = 0x200,
    SECTION_RVA = 0x2000,
    ENTRY_SIZE = 28,
    CODEVIEW = SECTION + 0x40,
    PERF_MAP = SECTION + 0x80,
    DATA_SIZE = 0x40,
    NAME = SECTION + 0xC0,
};

static void put_entry(guint8 *file, gsize index, guint32 type, guint32 version, gsize data)
{
    guint8 *at = wire_put_fixed(file + SECTION + index * ENTRY_SIZE + 4, 0x5EED, 4);
    const gsize words[] = {version, type, DATA_SIZE, data - SECTION + SECTION_RVA, data};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        at = wire_put_fixed(at, words[i], 4);
}

/* The 16 bytes of its id count up from FIRST. */
static void put_data(guint8 *at, const char *magic, guint8 first, const char *path)
{
    at = (guint8 *)g_stpcpy((char *)at, magic);
    for (guint8 i = 0; i < 16; i++)
        *at++ = (guint8)(first + i);
    g_stpcpy((char *)wire_put_fixed(at, 1, 4), path);
}

void image_build(MonoImage *image, const char *name)
{
    guint8 *file = image->file;
    g_stpcpy((char *)file, "MZ");
    wire_put_fixed(file + 0x3C, COFF, 4);
    g_stpcpy((char *)file + COFF, "PE");
    wire_put_fixed(file + COFF + 6, 1, 2);
    wire_put_fixed(file + COFF + 20, SECTION_HEADER - OPTIONAL, 2);
    wire_put_fixed(file + OPTIONAL, 0x20B, 2);
    wire_put_fixed(file + OPTIONAL + 56, 2UL * SECTION_RVA, 4);
    wire_put_fixed(file + DIRECTORIES - 4, 16, 4);
    wire_put_fixed(wire_put_fixed(file + DIRECTORIES + 6L * 8, SECTION_RVA, 4), 2UL * ENTRY_SIZE,
                   4);
    const gsize section[] = {IMAGE_FILE_SIZE - SECTION, SECTION_RVA, IMAGE_FILE_SIZE - SECTION,
                             SECTION};
    for (gsize i = 0; i < G_N_ELEMENTS(section); i++)
        wire_put_fixed(file + SECTION_HEADER + 8 + 4 * i, section[i], 4);

    put_entry(file, 0, 2, 0x504D0100, CODEVIEW);
    put_data(file + CODEVIEW, "RSDS", 0x10, "/build/Stub.pdb");
    put_entry(file, 1, 21, 1, PERF_MAP);
    put_data(file + PERF_MAP, "R2RM", 0xA0, "Stub.ni.r2rmap");
    g_strlcpy((char *)file + NAME, name, IMAGE_FILE_SIZE - NAME);

    image->raw_data = file;
    image->raw_data_size = IMAGE_FILE_SIZE;
    image->name = (const char *)file + NAME;
}
