#include "decoder/readers/tail.h"

#include "decoder/model/limits.h"
#include "decoder/model/order.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean is_tail_magic(const void *bytes)
{
    guint64 magic;
    memcpy(&magic, bytes, sizeof magic);
    return magic == TAIL_MAGIC || magic == GUINT64_SWAP_LE_BE(TAIL_MAGIC);
}

gboolean tail_recognize(struct input *input)
{
    gsize available;
    const guint8 *bytes = input_peek(input, sizeof(guint64), &available);
    return available >= sizeof(guint64) && is_tail_magic(bytes);
}

static void read_words(void *to, gsize size, const char *from, gboolean swapped)
{
    for (gsize at = 0; at < size; at += sizeof(guint64)) {
        guint64 word;
        memcpy(&word, from + at, sizeof word);
        word = swapped ? GUINT64_SWAP_LE_BE(word) : word;
        memcpy((char *)to + at, &word, sizeof word);
    }
}

static gboolean is_swapped(const char *bytes)
{
    return memcmp(bytes, &(guint64){TAIL_MAGIC}, sizeof(guint64)) != 0;
}

char *piece_log_name(const char *path, guint64 *number)
{
    const char *infix = g_strrstr(path, PIECE_INFIX);
    *number = 0;
    return infix && g_ascii_string_to_unsigned(infix + strlen(PIECE_INFIX), 10, 1, G_MAXINT64,
                                               number, NULL)
               ? g_strndup(path, (gsize)(infix - path))
               : g_strdup(path);
}

/* A piece that was being finished still has rows in the tail of the log's own name. */
struct tail tail_find(const char *log_path)
{
    struct tail tail = {0};
    if (!log_path)
        return tail;
    guint64 number;
    g_autofree char *real_path = realpath(log_path, NULL);
    g_autofree char *name = piece_log_name(real_path ? real_path : log_path, &number);
    tail.path = g_strconcat(name, TAIL_SUFFIX, NULL);
    tail.exists = g_file_test(tail.path, G_FILE_TEST_IS_REGULAR);
    int fd = tail.exists ? open(tail.path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return tail;
    struct flock lock = {.l_type = F_RDLCK};
    tail.is_live = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    char bytes[sizeof tail.header];
    if (read(fd, bytes, sizeof bytes) == sizeof bytes && is_tail_magic(bytes))
        read_words(&tail.header, sizeof bytes, bytes, is_swapped(bytes));
    close(fd);
    return tail;
}

gboolean tail_knows_more_of(const struct tail *tail, const struct log_facts *facts, guint64 chunks)
{
    const struct tail_header *header = &tail->header;
    guint64 written = header->written[facts->piece % 2];
    if (!facts->piece || header->run != facts->run)
        return FALSE;
    return facts->piece + 1 < header->moments[header->moment_count % 2].piece ||
           (written >> 32 == (guint32)facts->piece && (guint32)written > chunks);
}

static gboolean is_sound(const struct tail_buffer *buffer, gsize room)
{
    return buffer->size <= MIN(room, CHUNK_SIZE_LIMIT) && buffer->size % TAIL_ALIGNMENT == 0 &&
           buffer->marks_offset <= buffer->size && buffer->rows_offset <= buffer->marks_offset &&
           buffer->rows_offset >= sizeof *buffer &&
           fill_rows(buffer->fill) <= buffer->marks_offset - buffer->rows_offset &&
           fill_marks(buffer->fill) <= buffer->size - buffer->marks_offset;
}

static void add_buffer(struct tail *tail, const struct tail_buffer *buffer, const guint8 *start)
{
    const struct buffer_origin *origin = &buffer->origin;
    const guint8 *rows = start + buffer->rows_offset;
    const guint8 *marks = start + buffer->marks_offset;
    struct tail_chunk found = {{.kind = CHUNK_EVENTS,
                                .epoch = origin->epoch,
                                .thread = origin->thread,
                                .position = origin->position,
                                .rows_size = fill_rows(buffer->fill),
                                .mark_ticks = origin->ticks},
                               {rows, rows + fill_rows(buffer->fill)},
                               {marks, marks + fill_marks(buffer->fill)}};
    g_array_append_val(tail->chunks, found);
    guint64 latest = origin->ticks;
    for (guint64 bytes, ticks;
         wire_get_varint(&found.marks, &bytes) && wire_get_varint(&found.marks, &ticks);)
        latest += ticks;
    tail->latest_ticks = MAX(tail->latest_ticks, latest);
}

/* By epoch, so that none is ended before its last rows. */
static int compare_chunks(gconstpointer a, gconstpointer b)
{
    const struct chunk *first = a;
    const struct chunk *second = b;
    if ((first->thread == SHARED_STREAM) != (second->thread == SHARED_STREAM))
        return first->thread == SHARED_STREAM ? -1 : 1;
    if (first->epoch != second->epoch)
        return ASCENDING(first->epoch, second->epoch);
    return ASCENDING(first->position, second->position);
}

/* A new piece owns its epochs only once the tail says so; until then the one before has them. */
static gboolean belongs_in(const struct log_facts *facts, const struct tail_moment *moment,
                           guint64 epoch)
{
    return epoch >= facts->first_epoch &&
           (facts->piece == moment->piece ||
            (facts->piece + 1 == moment->piece && epoch < moment->first_epoch));
}

const char *tail_load(struct tail *tail, const struct log_facts *facts)
{
    struct stat status;
    gsize size;
    if (!tail->exists)
        return "is missing";
    if (stat(tail->path, &status) == 0 && status.st_size > TAIL_SIZE_LIMIT)
        return "is over the limit of 2 GB";
    if (!g_file_get_contents(tail->path, &tail->bytes, &size, NULL))
        return "cannot be read";
    struct tail_header header;
    if (size < sizeof header || !is_tail_magic(tail->bytes))
        return "is damaged";
    gboolean swapped = is_swapped(tail->bytes);
    read_words(&header, sizeof header, tail->bytes, swapped);
    if (header.run != facts->run)
        return "is from another run";

    tail->is_partial = header.is_partial != 0 || size < header.size;
    tail->moment = header.moments[header.moment_count % 2];
    tail->chunks = g_array_new(FALSE, FALSE, sizeof(struct tail_chunk));
    struct tail_buffer buffer;
    for (gsize at = TAIL_ALIGNMENT; at + sizeof buffer <= size;) {
        read_words(&buffer, sizeof buffer, tail->bytes + at, swapped);
        gboolean sound = buffer.magic == TAIL_BUFFER_MAGIC && is_sound(&buffer, size - at);
        tail->is_partial |= !sound && buffer.fill != 0;
        if (sound && buffer.fill != 0 && belongs_in(facts, &tail->moment, buffer.origin.epoch))
            add_buffer(tail, &buffer, (const guint8 *)tail->bytes + at);
        at += sound ? (gsize)buffer.size : TAIL_ALIGNMENT;
    }
    g_array_sort(tail->chunks, compare_chunks);
    return NULL;
}

gboolean tail_chunk_skip(struct tail_chunk *chunk, guint64 position)
{
    struct chunk *header = &chunk->chunk;
    guint64 skipped = position > header->position ? position - header->position : 0;
    if (skipped >= header->rows_size)
        return FALSE;
    header->position += skipped;
    header->rows_size -= skipped;
    header->mark_lead = skipped;
    chunk->rows.at += skipped;
    struct wire_input rest = chunk->marks;
    for (guint64 bytes, ticks; wire_get_varint(&rest, &bytes) && wire_get_varint(&rest, &ticks) &&
                               bytes <= header->mark_lead;) {
        header->mark_lead -= bytes;
        header->mark_ticks += ticks;
        chunk->marks = rest;
    }
    return TRUE;
}

void tail_clear(struct tail *tail)
{
    g_clear_pointer(&tail->chunks, g_array_unref);
    g_free(tail->bytes);
    g_free(tail->path);
}
