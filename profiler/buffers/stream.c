#include "profiler/buffers/stream.h"

#include <errno.h>

void stream_init(struct stream *stream, uint32_t thread)
{
    *stream = (struct stream){
        .ticks = clock_ticks(), .origin.thread = thread, .generation = pool_generation()};
}

void stream_submit(struct stream *stream)
{
    if (!stream->buffer)
        return;
    stream->origin.position += fill_rows(stream->buffer->fill);
    pool_submit(stream->buffer);
    stream->buffer = NULL;
    stream->cursor = stream->limit = NULL;
}

void stream_set_epoch(struct stream *stream, uint32_t epoch)
{
    stream_submit(stream);
    stream->origin.epoch = epoch;
    stream->busy = false;
}

COLD bool stream_refill(struct stream *stream, size_t size)
{
    int host_errno = errno;
    stream->busy |= stream->buffer != NULL;
    stream_submit(stream);
    struct buffer *buffer = pool_acquire(stream->generation, stream->busy);
    errno = host_errno;
    if (!buffer)
        return false;

    stream->origin.ticks = stream->ticks;
    buffer->origin = buffer->stored->origin = stream->origin;
    stream->stored = buffer->stored;
    buffer->stored->fill = tail_check_buffer_header(buffer->stored);
    stream->buffer = buffer;
    stream->marked_row = stream->cursor = buffer->rows;
    stream->limit = buffer->marks;
    return size <= (size_t)(stream->limit - stream->cursor);
}
