/* LOG.tail, the file in which the recorder's buffers live, so that they outlast a kill.
 *
 * It is a header and then buffers, each at a multiple of TAIL_ALIGNMENT. Both structures are all
 * 64-bit words in the writer's byte order, which the magic numbers tell. */
#ifndef FORMAT_TAIL_H
#define FORMAT_TAIL_H

#include "format/chunk.h"

#include <stdatomic.h>

#define TAIL_SUFFIX ".tail"
#define TAIL_MAGIC UINT64_C(0x894C505441494C31)        /* \x89LPTAIL1 */
#define TAIL_BUFFER_MAGIC UINT64_C(0x894C504255464631) /* \x89LPBUFF1 */

enum {
    TAIL_ALIGNMENT = 4096
};

/* While the process lives, it holds a lock on the file that F_GETLK sees. */
struct tail_header {
    uint64_t magic;
    uint64_t run;
    uint64_t is_sampling;
    _Atomic uint64_t is_partial; /* some buffers found no room here */

    /* Written in turns, so that a kill leaves one whole. */
    _Atomic uint64_t moment_count;
    struct tail_moment {
        struct clock_pair alive;
        uint64_t piece; /* the one being written */
        uint64_t first_epoch;
        uint64_t lost_events;
    } moments[2];

    /* These tell when a file was cut after the kill. Both are 0 where they are not known. */
    _Atomic uint64_t size; /* of this file */
    _Atomic uint64_t
        written[2]; /* by a piece's lowest bit: its number << 32 | its count of chunks */
};

/* A fill is the sizes of both columns and the count of events, in one word so that one store
 * commits all. */
enum {
    FILL_BITS = 21,
    FILL_MASK = (1 << FILL_BITS) - 1
};
#define FILL_ONE_MARK_BYTE (UINT64_C(1) << FILL_BITS)
#define FILL_ONE_EVENT (UINT64_C(1) << 2 * FILL_BITS)

static inline uint32_t fill_rows(uint64_t fill)
{
    return fill & FILL_MASK;
}

static inline uint32_t fill_marks(uint64_t fill)
{
    return fill >> FILL_BITS & FILL_MASK;
}

static inline uint32_t fill_events(uint64_t fill)
{
    return (uint32_t)(fill >> 2 * FILL_BITS);
}

/* Set by a buffer's owner before its first commit. */
struct buffer_origin {
    uint64_t thread;
    uint64_t epoch;
    uint64_t position; /* bytes of rows in the stream's earlier buffers */
    uint64_t ticks;    /* the time until the first mark */
};

/* Some or all of its rows may be in the log too; their positions tell. */
struct tail_buffer {
    uint64_t magic;
    uint64_t rows_offset; /* these three are from the start of this structure */
    uint64_t marks_offset;
    uint64_t size;
    _Atomic uint64_t fill; /* the committed part; 0 in a free buffer */
    struct buffer_origin origin;
};

#endif
