/* Portable PDBs: files, and the deflated entries that images embed. */
#include "tests/fuzz/symbol_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {data, size};
    g_autoptr(GBytes) inflated = portable_pdb_inflate(bytes, NULL);
    if (inflated)
        bytes = (struct span){g_bytes_get_data(inflated, NULL), g_bytes_get_size(inflated)};
    g_autoptr(SymbolFile) file =
        cli_metadata_recognize(bytes) ? fuzz_symbol_file(bytes.bytes, bytes.size) : NULL;
    g_assert_true(!file || file->kind == FILE_PORTABLE_PDB);
    return 0;
}
