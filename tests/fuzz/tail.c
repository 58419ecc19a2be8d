/* Tail files, each beside the opening of a log of its run. */
#include "format/tail.h"
#include "format/facts.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct log_facts facts = {.piece = 1, .has_tail = true};
    if (size >= sizeof(struct tail_header))
        memcpy(&facts.run, data + offsetof(struct tail_header, run), sizeof facts.run);
    uint8_t payload[FACTS_SIZE];
    uint8_t opening[LOG_PREAMBLE_SIZE + CHUNK_PACKED_BOUND(FACTS_SIZE)];
    facts_encode(&facts, payload);
    log_put_preamble(opening);
    size_t packed = chunk_pack(&(struct chunk){.kind = CHUNK_FACTS, .rows_size = FACTS_SIZE},
                               payload, payload, NULL, opening + LOG_PREAMBLE_SIZE);
    g_autofree char *path = fuzz_file("log", opening, LOG_PREAMBLE_SIZE + packed);
    g_free(fuzz_file("log" TAIL_SUFFIX, data, size));
    fuzz_decode(path);
    return 0;
}
