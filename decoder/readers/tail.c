#include "decoder/readers/tail.h"

#include "decoder/model/limits.h"
#include "decoder/model/order.h"
#include "format/files/tail_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static guint64 first_word(const void *bytes)
{
    guint64 word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

gboolean tail_recognize(struct input *input)
{
    gsize available;
    const guint8 *bytes = input_peek(input, sizeof(guint64), &available);
    return available >= sizeof(guint64) && is_tail_magic(first_word(bytes));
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
    return first_word(bytes) != TAIL_MAGIC && first_word(bytes) != TAIL_MAGIC_1;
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

/* A piece that was being finished still has rows in the tail file of the next piece. That tail file
 * is named after the log itself, unless a restart has since renamed the next piece too. */
static char *name_tail(const char *log_path)
{
    guint64 number;
    g_autofree char *name = piece_log_name(log_path, &number);
    for (guint64 piece = number; number && piece <= number + 1; piece++) {
        g_autofree char *path =
            g_strdup_printf("%s" PIECE_INFIX "%06" G_GUINT64_FORMAT TAIL_SUFFIX, name, piece);
        if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
            return g_steal_pointer(&path);
    }
    return g_strconcat(name, TAIL_SUFFIX, NULL);
}

static int open_regular(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* The kernel lets nobody follow another user's link in a folder such as /tmp, not even root. The
 * file is held open, as any start of the module may move it from memory to the link's place. */
struct tail tail_find(const char *log_path)
{
    struct tail tail = {.fd = -1};
    if (!log_path)
        return tail;
    g_autofree char *real_path = realpath(log_path, NULL);
    char target[TAIL_MEMORY_PATH_SIZE];
    tail.path = name_tail(real_path ? real_path : log_path);
    tail.is_in_memory = tail_file_read_link(tail.path, target);
    tail.fd = tail.is_in_memory ? open_regular(target) : -1;
    if (tail.fd < 0)
        tail.fd = open_regular(tail.path);
    tail.exists = tail.fd >= 0 || g_file_test(tail.path, G_FILE_TEST_IS_REGULAR);
    if (tail.fd < 0)
        return tail;
    tail.is_live = tail_file_is_locked(tail.fd);
    char bytes[sizeof tail.header];
    if (read(tail.fd, bytes, sizeof bytes) == sizeof bytes && is_tail_magic(first_word(bytes)))
        read_words(&tail.header, sizeof bytes, bytes, is_swapped(bytes));
    return tail;
}

gboolean tail_knows_more_of(const struct tail *tail, const struct log_facts *facts, guint64 chunks)
{
    const struct tail_header *header = &tail->header;
    if (!facts->piece || header->run != facts->run)
        return FALSE;
    guint64 current_piece = header->checkpoints[header->checkpoint_count % 2].piece;
    gboolean was_finished = facts->piece + 1 < current_piece;
    guint64 written = header->written[facts->piece % 2];
    guint32 written_piece = (guint32)(written >> 32);
    guint32 written_chunks = (guint32)written;
    return was_finished || (written_piece == (guint32)facts->piece && written_chunks > chunks);
}

static gboolean has_valid_layout(const struct tail_buffer *buffer, gsize room)
{
    return buffer->size <= MIN(room, CHUNK_SIZE_LIMIT) && buffer->size % TAIL_ALIGNMENT == 0 &&
           buffer->marks_offset <= buffer->size && buffer->rows_offset <= buffer->marks_offset &&
           buffer->rows_offset >= sizeof *buffer &&
           fill_rows(buffer->fill) <= buffer->marks_offset - buffer->rows_offset &&
           fill_marks(buffer->fill) <= buffer->size - buffer->marks_offset;
}

static gboolean passes_check(const struct tail_buffer *buffer, const guint8 *start)
{
    const guint8 *rows = start + buffer->rows_offset;
    const guint8 *marks = start + buffer->marks_offset;
    guint64 check = tail_check_buffer_header(buffer) +
                    tail_check_bytes(rows, rows + fill_rows(buffer->fill), 0) +
                    tail_check_bytes(marks, marks + fill_marks(buffer->fill), CHECK_MARKS_PLACE);
    return fill_events(check) == fill_events(buffer->fill);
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

/* The shared stream comes first, as it has the definitions. Then chunks go by epoch, so that no
 * epoch is ended before its last rows. */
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

/* An epoch belongs to a new piece only once the tail's checkpoint names that piece. */
static gboolean belongs_in(const struct log_facts *facts, const struct tail_checkpoint *checkpoint,
                           guint64 epoch)
{
    return epoch >= MAX(facts->first_epoch, facts->resumed_epoch) &&
           (facts->piece == checkpoint->piece ||
            (facts->piece + 1 == checkpoint->piece && epoch < checkpoint->first_epoch));
}

static void read_buffers(struct tail *tail, const struct tail_header *header,
                         const struct log_facts *facts, gsize size)
{
    gboolean has_checks = header->magic == TAIL_MAGIC;
    guint64 count = 0;
    struct tail_buffer buffer;
    for (gsize at = TAIL_ALIGNMENT; at + sizeof buffer <= size;) {
        const guint8 *start = (const guint8 *)tail->bytes + at;
        read_words(&buffer, sizeof buffer, tail->bytes + at, is_swapped(tail->bytes));
        gboolean valid = buffer.magic == (has_checks ? TAIL_BUFFER_MAGIC : TAIL_BUFFER_MAGIC_1) &&
                         has_valid_layout(&buffer, size - at);
        count += (guint64)valid;
        at += valid ? (gsize)buffer.size : TAIL_ALIGNMENT;
        if (buffer.fill == 0)
            continue;
        if (!valid || (has_checks && !passes_check(&buffer, start)))
            tail->is_damaged = TRUE;
        else if (belongs_in(facts, &tail->checkpoint, buffer.origin.epoch))
            add_buffer(tail, &buffer, start);
    }
    tail->is_damaged |= has_checks && count < header->buffer_count;
}

const char *tail_load(struct tail *tail, const struct log_facts *facts)
{
    struct stat status;
    if (!tail->exists)
        return tail->is_in_memory
                   ? "leads to memory that is gone, or is another container's or machine's"
                   : "is missing";
    if (fstat(tail->fd, &status) != 0)
        return "cannot be read";
    if (status.st_size > TAIL_SIZE_LIMIT)
        return "is over the limit of 2 GB";
    gsize size = (gsize)status.st_size;
    tail->bytes = g_malloc(size);
    if (pread(tail->fd, tail->bytes, size, 0) != status.st_size)
        return "cannot be read";
    struct tail_header header;
    if (size < sizeof header || !is_tail_magic(first_word(tail->bytes)))
        return "is damaged";
    read_words(&header, sizeof header, tail->bytes, is_swapped(tail->bytes));
    if (header.run != facts->run)
        return "is from another run";
    guint64 current = header.checkpoint_count % 2;
    tail->checkpoint = header.checkpoints[current];
    if (header.magic == TAIL_MAGIC &&
        header.checkpoint_checks[current] !=
            tail_check_checkpoint(&tail->checkpoint, header.checkpoint_count))
        return "is damaged";

    tail->is_partial = header.is_partial != 0;
    tail->is_damaged = size < header.size;
    tail->chunks = g_array_new(FALSE, FALSE, sizeof(struct tail_chunk));
    read_buffers(tail, &header, facts, size);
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
    if (tail->fd >= 0)
        close(tail->fd);
}
