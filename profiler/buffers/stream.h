/* One producer's sequence of rows. A stream has a single user at a time. */
#ifndef PROFILER_BUFFERS_STREAM_H
#define PROFILER_BUFFERS_STREAM_H

#include "format/rows.h"
#include "profiler/base/clock.h"
#include "profiler/buffers/pool.h"

struct stream {
    uint8_t *cursor;
    uint8_t *limit; /* pulled back to the cursor when no further mark would fit */
    uint64_t ticks; /* as of the last mark */
    struct buffer *buffer;
    struct tail_buffer *stored;
    const uint8_t *marked_row;
    struct buffer_origin origin; /* of the next buffer */
    uint32_t generation;         /* of the pool that its buffers come from */
    bool busy;                   /* it has filled a buffer, and so gets large ones */
};

/* Ties the stream to the current pool. It must hold no buffer. */
void stream_init(struct stream *stream, uint32_t thread);

/* For an event that could not be written to the stream. */
static inline void stream_count_lost_event(const struct stream *stream)
{
    pool_count_lost_event(stream->generation);
}

/* Hands the current buffer, if any, to the writer. */
void stream_submit(struct stream *stream);

/* Later rows belong to that epoch. */
void stream_set_epoch(struct stream *stream, uint32_t epoch);

bool stream_refill(struct stream *stream, size_t size);

/* Once a caller has checked this, the compiler knows that writing an untimed row needs no call, and
 * saves no registers for one. */
static ALWAYS_INLINE bool stream_has_room(const struct stream *stream, size_t size)
{
    return (uintptr_t)stream->cursor + size <= (uintptr_t)stream->limit;
}
#define STREAM_HAS_ROOM(stream, name) \
    stream_has_room(stream, name##_row_bound(&(struct name##_row){.none = 0}))

/* For rows whose time does not matter: they take that of the row before. */
#define UNTIMED UINT64_C(0)

/* The two words that commit a buffer's rows, while a row is being added; see format/tail.h. */
struct fills {
    uint64_t counted; /* in private memory, with the count of events */
    uint64_t checked; /* in the tail file, with the checksum */
};

static ALWAYS_INLINE void stream_mark(struct stream *stream, uint64_t ticks, struct fills *fills)
{
    struct buffer *buffer = stream->buffer;
    uint32_t offset = fill_marks(fills->counted);
    uint8_t *start = buffer->marks + offset;
    struct tail_cursor out = {start, 0, 0};
    tail_put_varint(&out, (uint64_t)(stream->cursor - stream->marked_row));
    tail_put_varint(&out, ticks - stream->ticks);
    uint64_t added = (uint64_t)(out.at - start) * FILL_ONE_MARK_BYTE;
    fills->counted += added;
    fills->checked +=
        added + tail_cursor_check(&out, CHECK_MARKS_PLACE + offset + (uint64_t)(out.at - start));
    stream->marked_row = stream->cursor;
    stream->ticks = ticks;
    if (UNLIKELY(buffer->end - out.at < 2L * VARINT_MAX_SIZE))
        stream->limit = stream->cursor;
}

static ALWAYS_INLINE bool stream_begin(struct stream *stream, size_t size, uint64_t ticks,
                                       struct fills *fills)
{
    if (UNLIKELY(!stream_has_room(stream, size)) && !stream_refill(stream, size))
        return false;
    *fills = (struct fills){atomic_load_explicit(&stream->buffer->fill, memory_order_relaxed),
                            atomic_load_explicit(&stream->stored->fill, memory_order_relaxed)};
    if (ticks > stream->ticks)
        stream_mark(stream, ticks, fills);
    return true;
}

static ALWAYS_INLINE void stream_commit(struct stream *stream, const uint8_t *start,
                                        struct tail_cursor end, struct fills fills, bool is_event)
{
    uint64_t added = (uint64_t)(end.at - start);
    uint64_t counted = fills.counted + added + (is_event ? FILL_ONE_EVENT : 0);
    stream->cursor = end.at;
    /* The bits of a fill above its rows are shifted out of the check, so it serves as the place. */
    atomic_store_explicit(&stream->stored->fill,
                          fills.checked + added + tail_cursor_check(&end, counted),
                          memory_order_release);
    atomic_store_explicit(&stream->buffer->fill, counted, memory_order_release);
}

static inline void stream_put_text(struct tail_cursor *out, const char *text)
{
    for (const uint8_t *end = row_put_text(out->at, text); out->at < end;)
        tail_put_byte(out, *out->at);
}

/* stream_put_NAME(stream, ticks, row) for each event. It fails when no buffer can be had. */
#define STREAM_PUT_FIELD(type, name) \
    _Generic(row.name, uint64_t : tail_put_varint, default : stream_put_text)(&out, row.name);
#define STREAM_PUT(code, name, puts)                                                   \
    static ALWAYS_INLINE bool stream_put_##name(struct stream *stream, uint64_t ticks, \
                                                struct name##_row row)                 \
    {                                                                                  \
        struct fills fills;                                                            \
        if (!stream_begin(stream, name##_row_bound(&row), ticks, &fills))              \
            return false;                                                              \
        uint8_t *start = stream->cursor;                                               \
        struct tail_cursor out = {start, 0, 0};                                        \
        tail_put_byte(&out, code);                                                     \
        puts stream_commit(stream, start, out, fills, !IS_DEFINITION(code));           \
        return true;                                                                   \
    }
LOG_EVENTS(STREAM_PUT, STREAM_PUT_FIELD)

/* STREAM_WRITE(stream, ticks, throw, .class = 1, .stack = 2) */
#define STREAM_WRITE(stream, ticks, name, ...) \
    stream_put_##name(stream, ticks, (struct name##_row){.none = 0, __VA_ARGS__})

#endif
