/* The logs of Mono's own profiler. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *path = fuzz_file("log", data, size);
    fuzz_decode(path);
    return 0;
}
