#include "format/pe/pe.h"

#include "format/pe/assembly_version.h"
#include "format/pe/cli_metadata.h"

/* Offsets within each header, and sizes. */
enum {
    DOS_PE_OFFSET = 0x3C,

    COFF_MACHINE = 4, /* counting the signature */
    COFF_SECTION_COUNT = 6,
    COFF_TIMESTAMP = 8,
    COFF_OPTIONAL_SIZE = 20,
    COFF_SIZE = 24,

    OPTIONAL_IMAGE_SIZE = 56,
    OPTIONAL_DIRECTORIES_32 = 96,
    OPTIONAL_DIRECTORIES_64 = 112,
    DIRECTORY_SIZE = 8,

    SECTION_VIRTUAL_SIZE = 8,
    SECTION_RVA = 12,
    SECTION_RAW_SIZE = 16,
    SECTION_OFFSET = 20,
    SECTION_SIZE = 40,

    DEBUG_STAMP = 4,
    DEBUG_MAJOR = 8,
    DEBUG_MINOR = 10,
    DEBUG_TYPE = 12,
    DEBUG_DATA_SIZE = 16,
    DEBUG_DATA_RVA = 20,
    DEBUG_DATA_OFFSET = 24,
    DEBUG_SIZE = 28,

    CLI_METADATA = 8,
    CLI_NATIVE_HEADER = 64,
    READY_TO_RUN_FLAGS = 8,

    /* The data of a CodeView or PerfMap entry: a magic, an id of 16 bytes, a number and a path. */
    ENTRY_ID = 4,
    ENTRY_NUMBER = 20,
    ENTRY_PATH = 24,
};

enum {
    MAGIC_32 = 0x10B,
    MAGIC_64 = 0x20B,
    LINUX_X86_64 = 0xFD1D, /* the machines of ReadyToRun images */
    LINUX_AARCH64 = 0xD11D,
    EXPORT_DIRECTORY = 0,
    FUNCTION_DIRECTORY = 3,
    DEBUG_DIRECTORY = 6,
    CLI_DIRECTORY = 14,
    PORTABLE_MINOR = 0x504D, /* the minor version of a CodeView entry for a portable PDB */
    READY_TO_RUN_COMPONENT = 0x20,
    SECTION_LIMIT = 96,
    DEBUG_ENTRY_LIMIT = 64,
};

bool pe_recognize(struct span bytes)
{
    return span_starts_with(bytes, "MZ", 2);
}

static uint64_t size_from_headers(const struct pe_image *image)
{
    if (image->layout == PE_MAPPED)
        return image->image_size;
    uint64_t end = 0;
    for (size_t at = 0; at < image->sections.size; at += SECTION_SIZE) {
        uint64_t section_end = (uint64_t)span_u32(image->sections, at + SECTION_OFFSET) +
                               span_u32(image->sections, at + SECTION_RAW_SIZE);
        end = section_end > end ? section_end : end;
    }
    return end;
}

bool pe_open(struct pe_image *image, struct span bytes, enum pe_layout layout)
{
    if (!pe_recognize(bytes))
        return false;
    struct span coff = span_from(bytes, span_u32(bytes, DOS_PE_OFFSET));
    struct span optional = span_part(coff, COFF_SIZE, span_u16(coff, COFF_OPTIONAL_SIZE));
    uint16_t magic = span_u16(optional, 0);
    uint16_t section_count = span_u16(coff, COFF_SECTION_COUNT);
    if (!span_starts_with(coff, "PE\0\0", 4) || (magic != MAGIC_32 && magic != MAGIC_64) ||
        section_count > SECTION_LIMIT)
        return false;

    size_t directories = magic == MAGIC_32 ? OPTIONAL_DIRECTORIES_32 : OPTIONAL_DIRECTORIES_64;
    *image = (struct pe_image){
        .all = bytes,
        .layout = layout,
        .machine = span_u16(coff, COFF_MACHINE),
        .timestamp = span_u32(coff, COFF_TIMESTAMP),
        .image_size = span_u32(optional, OPTIONAL_IMAGE_SIZE),
        .directories = span_part(optional, directories,
                                 (uint64_t)span_u32(optional, directories - 4) * DIRECTORY_SIZE),
        .sections =
            span_part(coff, COFF_SIZE + optional.size, (uint64_t)section_count * SECTION_SIZE)};
    if (bytes.size == PE_SIZE_UNKNOWN)
        image->all = span_part(bytes, 0, size_from_headers(image));
    return image->directories.bytes && image->sections.bytes;
}

/* Returns the SIZE bytes at a relative virtual address, if they all lie in one section. */
static struct span at_rva(const struct pe_image *image, uint32_t rva, uint32_t size)
{
    for (size_t at = 0; rva && at < image->sections.size; at += SECTION_SIZE) {
        struct span section = span_part(image->sections, at, SECTION_SIZE);
        uint32_t start = span_u32(section, SECTION_RVA);
        uint32_t stored = span_u32(section, SECTION_RAW_SIZE);
        uint32_t used = span_u32(section, SECTION_VIRTUAL_SIZE);
        uint32_t available = used && used < stored ? used : stored;
        if (rva < start || (uint64_t)rva - start + size > available)
            continue;
        uint64_t base = image->layout == PE_MAPPED ? start : span_u32(section, SECTION_OFFSET);
        return span_part(image->all, base + (rva - start), size);
    }
    return (struct span){0};
}

/* Returns the bytes that an RVA and a size, stored at OFFSET in HEADER, point to. */
static struct span pointed_to(const struct pe_image *image, struct span header, uint64_t offset)
{
    return at_rva(image, span_u32(header, offset), span_u32(header, offset + 4));
}

static struct span directory(const struct pe_image *image, uint64_t number)
{
    return pointed_to(image, image->directories, number * DIRECTORY_SIZE);
}

static bool has_directory(const struct pe_image *image, uint64_t number)
{
    return span_u32(image->directories, number * DIRECTORY_SIZE + 4) != 0;
}

static bool open_metadata(const struct pe_image *image, struct cli_metadata *metadata)
{
    return cli_metadata_open(metadata,
                             pointed_to(image, directory(image, CLI_DIRECTORY), CLI_METADATA));
}

bool pe_debug_entry(const struct pe_image *image, size_t index, struct pe_debug_entry *entry)
{
    struct span row = span_part(directory(image, DEBUG_DIRECTORY), index * DEBUG_SIZE, DEBUG_SIZE);
    if (index >= DEBUG_ENTRY_LIMIT || !row.bytes)
        return false;
    uint32_t size = span_u32(row, DEBUG_DATA_SIZE);
    *entry = (struct pe_debug_entry){
        .type = span_u32(row, DEBUG_TYPE),
        .stamp = span_u32(row, DEBUG_STAMP),
        .major = span_u16(row, DEBUG_MAJOR),
        .minor = span_u16(row, DEBUG_MINOR),
        .size = size,
        .data = image->layout == PE_MAPPED
                    ? at_rva(image, span_u32(row, DEBUG_DATA_RVA), size)
                    : span_part(image->all, span_u32(row, DEBUG_DATA_OFFSET), size)};
    return true;
}

struct span pe_embedded_pdb(const struct pe_image *image)
{
    struct pe_debug_entry entry;
    for (size_t i = 0; pe_debug_entry(image, i, &entry); i++)
        if (entry.type == PE_DEBUG_EMBEDDED_PDB)
            return entry.data;
    return (struct span){0};
}

bool pe_is_incomplete(const struct pe_image *image)
{
    struct pe_debug_entry entry;
    for (size_t i = 0; pe_debug_entry(image, i, &entry); i++)
        if (entry.size > 0 && !entry.data.bytes)
            return true;
    struct cli_metadata metadata;
    return (has_directory(image, DEBUG_DIRECTORY) && !directory(image, DEBUG_DIRECTORY).bytes) ||
           (has_directory(image, CLI_DIRECTORY) && !open_metadata(image, &metadata));
}

static bool is_ready_to_run(const struct pe_image *image)
{
    return image->machine == LINUX_X86_64 || image->machine == LINUX_AARCH64;
}

/* It exports its header, which an assembly does not. */
bool pe_is_composite(const struct pe_image *image)
{
    return is_ready_to_run(image) && has_directory(image, EXPORT_DIRECTORY);
}

/* An entry has the function's start. On x86-64 its end follows, and on aarch64 the RVA of its
 * unwind codes, which begin with the number of its instructions. */
uint32_t pe_find_function(const struct pe_image *image, uint32_t rva)
{
    const uint32_t instruction_count_mask = 0x3FFFF;
    bool has_ends = image->machine == LINUX_X86_64;
    size_t entry_size = has_ends ? 12 : 8;
    struct span table =
        is_ready_to_run(image) ? directory(image, FUNCTION_DIRECTORY) : (struct span){0};
    size_t begun = 0;
    for (size_t later = table.size / entry_size; begun < later;) {
        size_t middle = begun + (later - begun) / 2;
        if (span_u32(table, middle * entry_size) <= rva)
            begun = middle + 1;
        else
            later = middle;
    }
    if (begun == 0)
        return 0;
    uint32_t start = span_u32(table, (begun - 1) * entry_size);
    uint32_t second = span_u32(table, (begun - 1) * entry_size + 4);
    uint32_t size = has_ends ? second - start
                             : (span_u32(at_rva(image, second, 4), 0) & instruction_count_mask) * 4;
    return rva - start < size ? start : 0;
}

bool pe_is_composite_part(const struct pe_image *image)
{
    struct span header = pointed_to(image, directory(image, CLI_DIRECTORY), CLI_NATIVE_HEADER);
    return span_starts_with(header, "RTR", 4) &&
           (span_u32(header, READY_TO_RUN_FLAGS) & READY_TO_RUN_COMPONENT);
}

/* An image that was precompiled on Windows has two CodeView entries. The first is for the native
 * code's PDB. The second is the C# compiler's, which has the lines and so is the one to keep. */
static void read_codeview(const struct pe_debug_entry *entry, struct codeview_entry *codeview)
{
    const char *path = span_text(entry->data, ENTRY_PATH);
    if (!path || !span_starts_with(entry->data, "RSDS", 4) || codeview->format == PDB_PORTABLE)
        return;
    codeview->format = entry->minor == PORTABLE_MINOR ? PDB_PORTABLE : PDB_WINDOWS;
    format_guid(span_from(entry->data, ENTRY_ID), codeview->guid);
    codeview->age = span_u32(entry->data, ENTRY_NUMBER);
    codeview->stamp = entry->stamp;
    codeview->path = path;
}

static void read_perf_map(const struct pe_debug_entry *entry, struct perf_map_entry *map)
{
    const char *path = span_text(entry->data, ENTRY_PATH);
    if (!path || !span_starts_with(entry->data, "R2RM", 4))
        return;
    format_signature(span_from(entry->data, ENTRY_ID), map->signature);
    map->version = span_u32(entry->data, ENTRY_NUMBER);
    map->path = path;
}

struct image_identity pe_identity(const struct pe_image *image)
{
    struct image_identity identity = {.timestamp = image->timestamp,
                                      .image_size = image->image_size};
    struct cli_metadata metadata;
    if (open_metadata(image, &metadata)) {
        cli_metadata_mvid(&metadata, identity.mvid);
        read_assembly_version(&metadata, identity.version);
    }
    struct pe_debug_entry entry;
    for (size_t i = 0; pe_debug_entry(image, i, &entry); i++) {
        if (entry.type == PE_DEBUG_CODEVIEW)
            read_codeview(&entry, &identity.codeview);
        else if (entry.type == PE_DEBUG_PERF_MAP)
            read_perf_map(&entry, &identity.perf_map);
    }
    return identity;
}
