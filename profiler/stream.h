/* One producer's sequence of rows. A stream has a single user at a time. */
#ifndef PROFILER_STREAM_H
#define PROFILER_STREAM_H

#include "format/rows.h"
#include "profiler/clock.h"
#include "profiler/pool.h"

struct stream {
    uint8_t *cursor;
    uint8_t *limit; /* pulled back to the cursor when no further mark would fit */
    uint64_t ticks; /* as of the last mark */
    uint64_t fill;
    struct buffer *buffer;
    uint64_t stored_fill; /* the same as the tail file has it, with the check */
    struct tail_buffer *stored;
    const uint8_t *marked_row;
    struct buffer_origin origin; /* of the next buffer */
    bool busy;                   /* has filled a buffer, and so earned a large one */
};

void stream_init(struct stream *stream, uint32_t thread);

/* Hands the current buffer, if any, to the writer. */
void stream_submit(struct stream *stream);

/* Later rows belong to that epoch. */
void stream_set_epoch(struct stream *stream, uint32_t epoch);

bool stream_refill(struct stream *stream, size_t size);

/* For rows whose time does not matter: they take that of the row before. */
#define UNTIMED UINT64_C(0)

static ALWAYS_INLINE void stream_mark(struct stream *stream, uint64_t ticks)
{
    struct buffer *buffer = stream->buffer;
    uint8_t *start = buffer->marks + fill_marks(stream->fill);
    uint8_t *end = wire_put_varint(start, (uint64_t)(stream->cursor - stream->marked_row));
    end = wire_put_varint(end, ticks - stream->ticks);
    uint64_t added = (uint64_t)(end - start) * FILL_ONE_MARK_BYTE;
    stream->stored_fill +=
        added + tail_check_bytes(start, end, CHECK_MARKS_PLACE + fill_marks(stream->fill));
    stream->fill += added;
    stream->marked_row = stream->cursor;
    stream->ticks = ticks;
    if (UNLIKELY(buffer->end - end < 2L * VARINT_MAX_SIZE))
        stream->limit = stream->cursor;
}

static ALWAYS_INLINE bool stream_begin(struct stream *stream, size_t size, uint64_t ticks)
{
    if (UNLIKELY((uintptr_t)stream->cursor + size > (uintptr_t)stream->limit) &&
        !stream_refill(stream, size))
        return false;
    if (ticks > stream->ticks)
        stream_mark(stream, ticks);
    return true;
}

static ALWAYS_INLINE void stream_commit(struct stream *stream, const uint8_t *start, uint8_t *end,
                                        bool is_event)
{
    uint64_t added = (uint64_t)(end - start);
    uint64_t fill = stream->fill;
    /* The bits of a fill above its rows are shifted out of the check, so it serves as the place. */
    uint64_t stored_fill = stream->stored_fill + added + tail_check_bytes(start, end, fill);
    fill += added + (is_event ? FILL_ONE_EVENT : 0);
    stream->cursor = end;
    stream->fill = fill;
    stream->stored_fill = stored_fill;
    atomic_store_explicit(&stream->stored->fill, stored_fill, memory_order_release);
    atomic_store_explicit(&stream->buffer->fill, fill, memory_order_release);
}

/* stream_put_NAME(stream, ticks, row) for each event. It fails when no buffer can be had. */
#define STREAM_PUT(code, name, fields)                                                   \
    static ALWAYS_INLINE bool stream_put_##name(struct stream *stream, uint64_t ticks,   \
                                                struct name##_row row)                   \
    {                                                                                    \
        if (!stream_begin(stream, name##_row_bound(&row), ticks))                        \
            return false;                                                                \
        uint8_t *start = stream->cursor;                                                 \
        stream_commit(stream, start, name##_row_put(start, &row), !IS_DEFINITION(code)); \
        return true;                                                                     \
    }
LOG_EVENTS(STREAM_PUT, LOG_IGNORE)

/* STREAM_WRITE(stream, ticks, throw, .class = 1, .stack = 2) */
#define STREAM_WRITE(stream, ticks, name, ...) \
    stream_put_##name(stream, ticks, (struct name##_row){.none = 0, __VA_ARGS__})

#endif
