/* PE images: as files with the PDB inside them, and as the recorder finds them mapped. */
#include "decoder/symbols/matching.h"
#include "tests/fuzz/symbol_files.h"

static void read_as_mapped(struct span bytes)
{
    struct pe_image image;
    if (!pe_open(&image, bytes, PE_MAPPED))
        return;
    struct image_identity identity = pe_identity(&image);
    g_free(g_strconcat("", identity.codeview.path, identity.perf_map.path, NULL));
    pe_is_composite_part(&image);
    g_assert_cmpuint(pe_find_function(&image, image.image_size / 2), <=, image.image_size / 2);
    for (int kind = 0; kind < FILE_KIND_COUNT; kind++)
        g_free(symbol_store_key(&identity, (enum file_kind)kind));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {data, size};
    read_as_mapped(bytes);
    g_autoptr(SymbolFile) file = pe_recognize(bytes) ? fuzz_symbol_file(data, size) : NULL;
    g_autoptr(SymbolFile) embedded =
        file && symbol_file_embeds_pdb(file) ? symbol_file_open_embedded(file, NULL) : NULL;
    if (embedded)
        fuzz_use_symbol_file(embedded);
    return 0;
}
