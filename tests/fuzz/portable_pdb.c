/* Portable PDBs: files, and the deflated entries that images embed. */
#include "tests/fuzz/symbol_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = {data, size};
    struct span inflated;
    if (!portable_pdb_inflate(bytes, &inflated))
        bytes = inflated;
    g_autoptr(SymbolFile) file =
        cli_metadata_recognize(bytes) ? fuzz_symbol_file(bytes.bytes, bytes.size) : NULL;
    g_assert_true(!file || file->kind == FILE_PORTABLE_PDB);
    free((void *)inflated.bytes);
    return 0;
}
