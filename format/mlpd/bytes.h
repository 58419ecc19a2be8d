/* Writes MLPD's header, buffers and fields, and passes the bytes on, through gzip if that is asked
 * for. */
#ifndef FORMAT_MLPD_BYTES_H
#define FORMAT_MLPD_BYTES_H

#include "format/mlpd/choices.h"
#include "format/mlpd/mlpd.h"
#include "format/wire.h"

#include <zlib.h>

enum {
    MLPD_BUFFER_SIZE = 60 << 10, /* a new buffer starts once one is larger */
    MLPD_EVENT_BOUND = 32 << 10, /* no event is larger */
    MLPD_BATCH_SIZE = 192 << 10, /* buffers are passed on once they add up to more */
};

struct mlpd_bytes {
    struct mlpd_output outlet;
    z_stream gzip; /* its state is null without gzip */
    uint8_t *at;
    uint8_t *buffer; /* the header of the open one, or null */
    uint64_t thread;
    uint64_t time_ns;
    uint64_t object_base; /* 0 until the buffer has an object */
    uint64_t method;
    uint8_t batch[MLPD_BATCH_SIZE + MLPD_BUFFER_SIZE + MLPD_EVENT_BOUND];
    uint8_t packed[64 << 10];
};

bool mlpd_bytes_begin(struct mlpd_bytes *out, const struct mlpd_header_fields *preface,
                      struct mlpd_output outlet);
void mlpd_bytes_flush(struct mlpd_bytes *out, bool is_last);
void mlpd_bytes_next_buffer(struct mlpd_bytes *out, uint64_t thread, uint64_t time_ns);

static inline void put_byte(struct mlpd_bytes *out, uint64_t byte)
{
    *out->at++ = (uint8_t)byte;
}

static inline void put_number(struct mlpd_bytes *out, uint64_t number)
{
    out->at = wire_put_varint(out->at, number);
}

/* Writes a signed LEB128 number. Pointers are written this way too, because their base is always
 * 0. */
static inline void put_signed(struct mlpd_bytes *out, uint64_t number)
{
    int64_t rest = (int64_t)number;
    uint8_t *at = out->at;
    for (; rest < -64 || rest > 63; rest >>= 7)
        *at++ = (uint8_t)(rest | 0x80);
    *at++ = (uint8_t)(rest & 0x7F);
    out->at = at;
}

/* Objects are stored relative to the first one in the buffer. The base is made odd, so that it is
 * never 0. */
static inline void put_object(struct mlpd_bytes *out, uint64_t address)
{
    if (!out->object_base)
        out->object_base = address / MLPD_OBJECT_UNIT | 1;
    put_signed(out, address / MLPD_OBJECT_UNIT - out->object_base);
}

static inline void put_method(struct mlpd_bytes *out, uint64_t method)
{
    put_signed(out, method - out->method);
    out->method = method;
}

void put_text(struct mlpd_bytes *out, const char *text);

/* Begins an event. The caller then writes its fields, in at most MLPD_EVENT_BOUND bytes. */
static inline void put_event(struct mlpd_bytes *out, uint64_t thread, uint64_t time_ns,
                             enum mlpd_code code)
{
    if (!out->buffer || thread != out->thread || out->at - out->buffer > MLPD_BUFFER_SIZE)
        mlpd_bytes_next_buffer(out, thread, time_ns);
    put_byte(out, code);
    put_number(out, time_ns - out->time_ns);
    out->time_ns = time_ns;
}

#endif
