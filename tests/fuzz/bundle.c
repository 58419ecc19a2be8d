/* Single-file programs, and the assembly that is taken out of them. */
#include "decoder/symbols/bundle.h"
#include "tests/fuzz/symbol_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) executable = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) content = bundle_extract(executable, "A.dll", &error);
    g_assert_true(!content || !error);
    g_autoptr(SymbolFile) file =
        content ? fuzz_symbol_file(g_bytes_get_data(content, NULL), g_bytes_get_size(content))
                : NULL;
    return 0;
}
