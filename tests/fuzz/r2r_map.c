/* ReadyToRun PerfMaps. */
#include "decoder/outputs/text/symbols.h"
#include "tests/fuzz/symbol_files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(SymbolFile) file =
        r2r_map_recognize((struct span){data, size}) ? fuzz_symbol_file(data, size) : NULL;
    if (!file)
        return 0;
    for (guint i = 0; i < file->map.methods->len; i++) {
        guint32 rva = g_array_index(file->map.methods, struct r2r_method, i).rva;
        const struct r2r_method *found = r2r_map_find(&file->map, rva);
        g_assert_true(found && found->rva == rva && g_utf8_validate(found->name, -1, NULL));
    }
    print_perf_map(fuzz_nowhere(), &file->map, 0x7F0000000000, size);
    return 0;
}
