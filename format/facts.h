/* The payload of a log's first chunk. Its size is fixed, so the recorder can rewrite it in place
 * even when the file can grow no more. */
#ifndef FORMAT_FACTS_H
#define FORMAT_FACTS_H

#include "format/chunk.h"

#define PIECE_INFIX ".piece-" /* between the log's name and the number of a finished piece */

enum log_failure {
    FAILURE_NONE,
    FAILURE_OTHER,
    FAILURE_NO_SPACE,
    FAILURE_SIZE_LIMIT,
    FAILURE_TRUNCATED,
};

/* clang-format off */
#define LOG_FACTS(X) \
    X(run)         /* a random number that the pieces and the tail file of one process share */ \
    X(piece)       /* from 1 */ \
    X(first_epoch) /* earlier ones are in earlier pieces */ \
    X(has_tail) \
    X(failure)     /* an enum log_failure: why writing to the file stopped */ \
    X(expected_events)    /* after a failure: how many events this piece should have had */ \
    X(lost_from_previous) /* how many of the lost events belonged in the previous piece */ \
    X(lost_to_full_disk)  /* events lost before recording resumed */ \
    X(lost_to_cut_tail)   /* events lost because the tail file was truncated */ \
    X(resumed_epoch) /* the first epoch after those two losses; earlier leftovers count as lost */ \
    X(earlier_pieces) /* the count from earlier runs; a piece's name has this plus its number */ \
    X(lag_ms)      /* how far the log may be behind the program; 0 stands for 500 */
/* clang-format on */

#define FACT_MEMBER(name) uint64_t name;
struct log_facts {
    LOG_FACTS(FACT_MEMBER)
};

enum {
    FACTS_SIZE = sizeof(struct log_facts),
    LOG_OPENING_SIZE = LOG_PREAMBLE_SIZE + CHUNK_HEADER_SIZE + FACTS_SIZE,
    FACTS_MINIMUM_SIZE = 6 * sizeof(uint64_t) /* a log may lack the later ones */
};

static inline void facts_encode(const struct log_facts *facts, uint8_t *at)
{
#define FACT_PUT(name) at = wire_put_fixed(at, facts->name, sizeof facts->name);
    LOG_FACTS(FACT_PUT) /* NOLINT(clang-analyzer-deadcode.DeadStores) */
}

static inline bool facts_decode(struct log_facts *facts, struct wire_input in)
{
    if (in.end - in.at < FACTS_MINIMUM_SIZE)
        return false;
    *facts = (struct log_facts){0};
#define FACT_GET(name)                                       \
    if ((size_t)(in.end - in.at) >= sizeof facts->name) {    \
        facts->name = wire_fixed(in.at, sizeof facts->name); \
        in.at += sizeof facts->name;                         \
    }
    LOG_FACTS(FACT_GET)
    return true;
}

/* Reads the facts from BYTES, which are the first SIZE bytes of a log. Fails if it has none. */
static inline bool facts_read_from_start(struct log_facts *facts, const uint8_t *bytes, size_t size)
{
    const size_t start = LOG_PREAMBLE_SIZE + CHUNK_HEADER_SIZE;
    struct chunk chunk;
    if (size < start || !chunk_read_header(&chunk, bytes + LOG_PREAMBLE_SIZE) ||
        chunk.kind != CHUNK_FACTS || chunk.encoding != CHUNK_PLAIN)
        return false;
    size_t end = start + chunk.rows_size < size ? start + chunk.rows_size : size;
    return facts_decode(facts, (struct wire_input){bytes + start, bytes + end});
}

#endif
