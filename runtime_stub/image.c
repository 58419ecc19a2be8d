/* The file behind each image: PE headers, and one section with a debug directory and the name. */
#include "runtime_stub/stub.h"

#include "format/wire.h"

#include <string.h>

/* Where each part lies in the file. */
enum {
    COFF = 0x40, /* starts with the signature "PE" */
    OPTIONAL = COFF + 24,
    DIRECTORIES = OPTIONAL + 112,
    DIRECTORY_COUNT = 16,
    DIRECTORY_SIZE = 8,
    SECTION_HEADER = DIRECTORIES + DIRECTORY_COUNT * DIRECTORY_SIZE,
    SECTION = 0x200, /* starts with the debug directory's entries */
    SECTION_RVA = 0x2000,
    ENTRY_SIZE = 28,
    CODEVIEW = SECTION + 0x40,
    PERF_MAP = SECTION + 0x80,
    DATA_SIZE = 0x40,
    NAME = SECTION + 0xC0,
};

/* Where the fields lie in the file. They are written out here, and not shared with format/pe/, so
 * that the stub checks that reader instead of repeating its mistakes. */
enum {
    PE_OFFSET_FIELD = 0x3C,
    SECTION_COUNT_FIELD = COFF + 6,
    OPTIONAL_SIZE_FIELD = COFF + 20,
    IMAGE_SIZE_FIELD = OPTIONAL + 56,
    DIRECTORY_COUNT_FIELD = DIRECTORIES - 4,
    DEBUG_DIRECTORY_FIELD = DIRECTORIES + 6 * DIRECTORY_SIZE,
    SECTION_EXTENT_FIELDS = SECTION_HEADER + 8, /* its size and place in memory, then in the file */
};

enum {
    PE32_PLUS_MAGIC = 0x20B,
    CODEVIEW_TYPE = 2,
    PERF_MAP_TYPE = 21,
    PORTABLE_PDB_VERSION = 0x504D0100,
    PERF_MAP_VERSION = 1,
    ID_SIZE = 16,

    /* Arbitrary values that are easy to recognize in a log. */
    ENTRY_STAMP = 0x5EED,
    PDB_ID_START = 0x10,
    PERF_MAP_ID_START = 0xA0,
};

static void put_words(guint8 *at, const gsize *words, gsize count)
{
    for (gsize i = 0; i < count; i++)
        at = wire_put_fixed(at, words[i], 4);
}

/* Writes an entry of the debug directory, whose data lies at the offset DATA in the file. */
static void put_entry(guint8 *file, gsize index, guint32 type, guint32 version, gsize data)
{
    gsize data_rva = data - SECTION + SECTION_RVA;
    const gsize words[] = {0, ENTRY_STAMP, version, type, DATA_SIZE, data_rva, data};
    put_words(file + SECTION + index * ENTRY_SIZE, words, G_N_ELEMENTS(words));
}

/* Writes an entry's data: MAGIC, an id whose bytes count up from FIRST, the number 1 as its age or
 * version, and PATH. */
static void put_data(guint8 *at, const char *magic, guint8 first, const char *path)
{
    at = (guint8 *)g_stpcpy((char *)at, magic);
    for (int i = 0; i < ID_SIZE; i++)
        *at++ = (guint8)(first + i);
    at = wire_put_fixed(at, 1, 4);
    g_stpcpy((char *)at, path);
}

void image_build(MonoImage *image, const char *name)
{
    guint8 *file = image->file;
    g_stpcpy((char *)file, "MZ");
    wire_put_fixed(file + PE_OFFSET_FIELD, COFF, 4);
    g_stpcpy((char *)file + COFF, "PE");
    wire_put_fixed(file + SECTION_COUNT_FIELD, 1, 2);
    wire_put_fixed(file + OPTIONAL_SIZE_FIELD, SECTION_HEADER - OPTIONAL, 2);
    wire_put_fixed(file + OPTIONAL, PE32_PLUS_MAGIC, 2);
    wire_put_fixed(file + IMAGE_SIZE_FIELD, 2UL * SECTION_RVA, 4);
    wire_put_fixed(file + DIRECTORY_COUNT_FIELD, DIRECTORY_COUNT, 4);
    const gsize debug_directory[] = {SECTION_RVA, 2UL * ENTRY_SIZE};
    put_words(file + DEBUG_DIRECTORY_FIELD, debug_directory, G_N_ELEMENTS(debug_directory));
    gsize section_size = IMAGE_FILE_SIZE - SECTION;
    const gsize extents[] = {section_size, SECTION_RVA, section_size, SECTION};
    put_words(file + SECTION_EXTENT_FIELDS, extents, G_N_ELEMENTS(extents));

    put_entry(file, 0, CODEVIEW_TYPE, PORTABLE_PDB_VERSION, CODEVIEW);
    put_data(file + CODEVIEW, "RSDS", PDB_ID_START, "/build/Stub.pdb");
    put_entry(file, 1, PERF_MAP_TYPE, PERF_MAP_VERSION, PERF_MAP);
    put_data(file + PERF_MAP, "R2RM", PERF_MAP_ID_START, "Stub.ni.r2rmap");
    g_strlcpy((char *)file + NAME, name, IMAGE_FILE_SIZE - NAME);

    image->raw_data = file;
    image->raw_data_size = IMAGE_FILE_SIZE;
    image->name = (const char *)file + NAME;
}
