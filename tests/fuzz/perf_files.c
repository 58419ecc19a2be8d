/* Jitdump files and perf maps. */
#include "decoder/outputs/text/dump.h"
#include "decoder/readers/jitdump.h"
#include "decoder/readers/perf_map.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *path = fuzz_file("perf", data, size);
    struct input input;
    g_assert_true(input_open(&input, path, FALSE, NULL));
    struct perf_reading reading = perf_reading_new(dump_perf_record, fuzz_nowhere());
    if (jitdump_recognize(&input))
        jitdump_read(&input, &reading);
    else if (perf_map_recognize(&input))
        perf_map_read(&input, &reading);
    g_ptr_array_unref(perf_reading_mistakes(&reading));
    perf_reading_clear(&reading);
    input_close(&input);
    return 0;
}
