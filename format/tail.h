/* LOG.tail, the file in which the recorder's buffers live, so that they outlast a kill. While the
 * process runs it is a link to a file in memory, as a store to a file on a disk can wait for the
 * disk.
 *
 * It is a header and then buffers, each at a multiple of TAIL_ALIGNMENT. Both structures are all
 * 64-bit words in the writer's byte order, which the magic numbers tell. */
#ifndef FORMAT_TAIL_H
#define FORMAT_TAIL_H

#include "format/chunk.h"

#include <stdatomic.h>

#define TAIL_SUFFIX ".tail"
#define TAIL_MAGIC UINT64_C(0x894C505441494C32)        /* \x89LPTAIL2 */
#define TAIL_BUFFER_MAGIC UINT64_C(0x894C504255464632) /* \x89LPBUFF2 */

/* Version 1 has no checks, and its header ends before `buffer_count`. */
#define TAIL_MAGIC_1 UINT64_C(0x894C505441494C31)
#define TAIL_BUFFER_MAGIC_1 UINT64_C(0x894C504255464631)

enum {
    TAIL_ALIGNMENT = 4096,
    /* The path of the link is stored from here to the end of the header's page, if it fits. */
    TAIL_LINK_OFFSET = 512,
};

static inline bool is_tail_magic(uint64_t word)
{
    uint64_t swapped = __builtin_bswap64(word);
    return word == TAIL_MAGIC || swapped == TAIL_MAGIC || word == TAIL_MAGIC_1 ||
           swapped == TAIL_MAGIC_1;
}

/* While the process lives, it holds a lock on the file that F_GETLK sees. */
struct tail_header {
    uint64_t magic;
    uint64_t run;
    uint64_t is_sampling;
    _Atomic uint64_t is_partial; /* all bits are set if some buffers found no room here */

    /* The recorder's latest state. It writes the two entries alternately and then raises the count,
     * so that a kill always leaves one of them complete. */
    _Atomic uint64_t checkpoint_count;
    struct tail_checkpoint {
        struct clock_pair alive;
        uint64_t piece; /* the one being written */
        uint64_t first_epoch;
        uint64_t lost_events;
    } checkpoints[2];

    /* The next two fields show whether a file was truncated after the kill. They are 0 if
     * unknown. */
    _Atomic uint64_t size; /* of this file */

    /* Indexed by the lowest bit of a piece's number: that number << 32 | its count of chunks. */
    _Atomic uint64_t written[2];

    _Atomic uint64_t buffer_count; /* at least this many buffers have their header written */
    uint64_t checkpoint_checks[2];
};

/* A fill packs three numbers of FILL_BITS into one word, so that a single store commits them all.
 * From the lowest bits up, they are the bytes of rows, the bytes of marks, and a third number. In
 * the tail file that is the buffer's checksum. In the recorder's private copy, and in version 1 of
 * the file, it is the count of events. */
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

/* The header of a buffer. Some or all of its rows may be in the log too, which their positions
 * show. */
struct tail_buffer {
    uint64_t magic;
    uint64_t rows_offset; /* these three are from the start of this structure */
    uint64_t marks_offset;
    uint64_t size;
    _Atomic uint64_t fill; /* the committed part; 0 in a free buffer */
    struct buffer_origin origin;
};

/* A buffer's checksum is the sum of each byte times the odd number 2 * place + 1. That is cheap
 * enough to update with every row, and any change to a single byte changes it. The bytes of rows
 * have the places from 0 on, and those of marks and headers start at the places below. Each
 * tail_check function returns its part of the sum, already shifted to its position in a fill. */
enum {
    CHECK_MARKS_PLACE = 1 << 18,
    CHECK_HEADER_PLACE = 1 << 19
};

static inline uint64_t tail_check_bytes(const uint8_t *at, const uint8_t *end, uint64_t place)
{
    uint64_t sum = 0;
    for (uint64_t weight = 2 * place + 1; at < end; weight += 2)
        sum += *at++ * weight;
    return sum * FILL_ONE_EVENT;
}

/* Writes bytes and keeps two running sums, from which their checksum follows without a
 * multiplication for each byte. */
struct tail_cursor {
    uint8_t *at;
    uint64_t sum;
    uint64_t sum_of_sums;
};

static inline void tail_put_byte(struct tail_cursor *out, uint8_t byte)
{
    *out->at++ = byte;
    out->sum += byte;
    out->sum_of_sums += out->sum;
}

/* The same bytes as wire_put_varint() writes. */
static inline void tail_put_varint(struct tail_cursor *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        tail_put_byte(out, (uint8_t)(value | 0x80));
    tail_put_byte(out, (uint8_t)value);
}

/* Returns the checksum of the bytes written, where END is the place after the last one. A byte at
 * place P has been added to sum_of_sums END - P times, so its weight below is 2 * P + 1. */
static inline uint64_t tail_cursor_check(const struct tail_cursor *out, uint64_t end)
{
    return ((2 * end + 1) * out->sum - 2 * out->sum_of_sums) * FILL_ONE_EVENT;
}

static inline uint64_t tail_check_words(const uint64_t *words, size_t count)
{
    uint64_t check = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[sizeof *words];
        uint8_t *end = wire_put_fixed(bytes, words[i], sizeof bytes);
        check += tail_check_bytes(bytes, end, CHECK_HEADER_PLACE + i * sizeof bytes);
    }
    return check;
}

static inline uint64_t tail_check_buffer_header(const struct tail_buffer *buffer)
{
    const struct buffer_origin *origin = &buffer->origin;
    const uint64_t words[] = {buffer->rows_offset, buffer->marks_offset, buffer->size,
                              origin->thread,      origin->epoch,        origin->position,
                              origin->ticks};
    return tail_check_words(words, sizeof words / sizeof *words);
}

/* COUNT is the header's checkpoint_count while that moment is the current one. */
static inline uint64_t tail_check_checkpoint(const struct tail_checkpoint *moment, uint64_t count)
{
    const uint64_t words[] = {count,         moment->alive.ticks, moment->alive.ns,
                              moment->piece, moment->first_epoch, moment->lost_events};
    return tail_check_words(words, sizeof words / sizeof *words);
}

#endif
