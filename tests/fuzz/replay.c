/* replay ROUNDS SEED_FILE...: runs a fuzz target without libFuzzer, on each file and on seeded
 * changes to it. */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    long inputs = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 2; i < argc; i++) {
        g_autofree char *seed = NULL;
        gsize size = 0;
        g_assert_true(g_file_get_contents(argv[i], &seed, &size, NULL) && size > 0);
        for (long round = 0; round <= strtol(argv[1], NULL, 10); round++, inputs++) {
            g_autofree uint8_t *changed = g_memdup2(seed, size);
            for (long change = 0; change < round % 8 + (round > 0); change++)
                changed[g_rand_int_range(random, 0, (gint32)size)] ^= (uint8_t)g_rand_int(random);
            LLVMFuzzerTestOneInput(
                changed, round % 5 == 4 ? (gsize)g_rand_int_range(random, 0, (gint32)size) : size);
        }
    }
    printf("%ld inputs\n", inputs);
    return 0;
}
