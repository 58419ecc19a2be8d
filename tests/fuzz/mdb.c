/* Mono's .mdb files. */
#include "tests/fuzz/symbol_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(SymbolFile) file =
        mdb_recognize((struct span){data, size}) ? fuzz_symbol_file(data, size) : NULL;
    g_assert_true(!file || file->kind == FILE_MDB);
    return 0;
}
