#include "decoder/readers/mlpd/windows.h"

#include "decoder/model/order.h"

#include <inttypes.h>
#include <string.h>

enum {
    BUFFER_SIZE_LIMIT = 16 << 20, /* Mono's have 64 KiB */
    WINDOW_SIZE_LIMIT = 32 << 20, /* past this a window ends without a sync point */
};

struct windows {
    struct input *input;
    guint version;
    struct recording *recording;
    const struct record_sink *sink;
    struct record record;
    gboolean has_skipped; /* bytes of an unknown thread, in the window being gathered */
};

/* One thread's buffers within a window. */
struct thread_queue {
    guint64 thread;
    GQueue buffers; /* GByteArray: a header and its valid events */
    GByteArray *current;
    struct cursor cursor;
    guint64 next_time_ns;
    gboolean is_damaged;
    guint number; /* orders those with the same time */
};

static void free_queue(gpointer data)
{
    struct thread_queue *queue = data;
    g_queue_clear_full(&queue->buffers, (GDestroyNotify)g_byte_array_unref);
    g_clear_pointer(&queue->current, g_byte_array_unref);
    g_free(queue);
}

/* Returns the next buffer's header and events, or null at the end. SIZE counts both. */
static const guint8 *find_buffer(struct windows *windows, gsize *size)
{
    struct input *input = windows->input;
    guint64 valid_end = input->offset;
    gsize available;
    const guint8 *bytes;
    while ((bytes = input_peek(input, MLPD_BUFFER_HEADER_SIZE, &available)) &&
           available >= MLPD_BUFFER_HEADER_SIZE &&
           (memcmp(bytes, MLPD_BUFFER_MAGIC, MLPD_MAGIC_SIZE) != 0 ||
            wire_fixed(bytes + MLPD_MAGIC_SIZE, 4) > BUFFER_SIZE_LIMIT)) {
        const guint8 *magic = memmem(bytes + 1, available - 1, MLPD_BUFFER_MAGIC, MLPD_MAGIC_SIZE);
        input_skip(input, magic ? (gsize)(magic - bytes) : available - (MLPD_MAGIC_SIZE - 1));
    }
    gboolean found = available >= MLPD_BUFFER_HEADER_SIZE;
    if (!found)
        input_skip(input, available);
    if (input->offset > valid_end)
        recording_add_problem(windows->recording,
                              "the bytes from %" PRIu64 " to %" PRIu64 " are damaged or cut off",
                              valid_end, input->offset);
    windows->has_skipped |= input->offset > valid_end;
    if (!found || !bytes)
        return NULL;
    gsize whole = MLPD_BUFFER_HEADER_SIZE + wire_fixed(bytes + MLPD_MAGIC_SIZE, 4);
    bytes = input_peek(input, whole, &available);
    if (available < whole)
        recording_add_problem(windows->recording, "the buffer at byte %" PRIu64 " is cut off",
                              input->offset);
    *size = MIN(whole, available);
    return bytes;
}

static void count_record(struct record_sizes *sizes, guint64 size)
{
    sizes->smallest = sizes->count++ > 0 ? MIN(sizes->smallest, size) : size;
    sizes->largest = MAX(sizes->largest, size);
    sizes->bytes += size;
}

/* Returns how many of its bytes are valid, and sets ENDS_WINDOW if a sync point does. */
static gsize preview_buffer(struct windows *windows, const guint8 *bytes, gsize size,
                            gboolean *ends_window)
{
    struct cursor cursor = cursor_new(bytes, size - MLPD_BUFFER_HEADER_SIZE, windows->version);
    struct record *record = &windows->record;
    const guint8 *valid_end = cursor.in.at;
    struct mlpd_facts *facts = windows->sink->facts;
    if (facts)
        facts->buffers++;
    for (; cursor_read(&cursor, record); valid_end = cursor.in.at) {
        windows->sink->preview(record, windows->sink->data);
        if (facts)
            count_record(&facts->by_code[*valid_end], (guint64)(cursor.in.at - valid_end));
        *ends_window |= record->code == MLPD_SYNC && record->numbers[0] != MLPD_SYNC_WORLD_RESTARTS;
        if (!facts && valid_end == bytes + MLPD_BUFFER_HEADER_SIZE &&
            cursor_has_only_calls_and_allocations(&cursor))
            return size;
    }
    if (cursor.failed)
        recording_add_problem(windows->recording,
                              "the event at byte %" PRIu64
                              " cannot be read, so the %zu bytes up to the next buffer are missing",
                              windows->input->offset + (guint64)(valid_end - bytes),
                              (size_t)(bytes + size - valid_end));
    return (gsize)(valid_end - bytes);
}

/* Reads the next window. Returns its queues by thread, or null at the end of the file. */
static GHashTable *gather_window(struct windows *windows)
{
    GHashTable *queues = NULL;
    gboolean is_closed = FALSE;
    windows->has_skipped = FALSE;
    const guint8 *bytes;
    for (gsize size, total = 0;
         !is_closed && total < WINDOW_SIZE_LIMIT &&
         windows->sink->may_continue(windows->sink->data) && (bytes = find_buffer(windows, &size));
         total += size) {
        queues =
            queues ? queues : g_hash_table_new_full(g_int64_hash, g_int64_equal, free_queue, NULL);
        gsize valid = preview_buffer(windows, bytes, size, &is_closed);
        guint64 thread = cursor_new(bytes, 0, 0).thread;
        struct thread_queue *queue = g_hash_table_lookup(queues, &thread);
        if (!queue) {
            queue = g_memdup2(
                &(struct thread_queue){.thread = thread, .number = g_hash_table_size(queues)},
                sizeof *queue);
            g_hash_table_add(queues, queue);
        }
        queue->is_damaged |= valid < size || windows->has_skipped;
        if (valid > MLPD_BUFFER_HEADER_SIZE)
            g_queue_push_tail(
                &queue->buffers,
                g_byte_array_append(g_byte_array_sized_new((guint)valid), bytes, (guint)valid));
        input_skip(windows->input, size);
    }
    return queues;
}

/* Returns whether it has another record. */
static inline gboolean advance(struct thread_queue *queue, guint version)
{
    if (queue->cursor.in.at == queue->cursor.in.end) {
        g_clear_pointer(&queue->current, g_byte_array_unref);
        if (!(queue->current = g_queue_pop_head(&queue->buffers)))
            return FALSE;
        queue->cursor = cursor_new(queue->current->data,
                                   queue->current->len - MLPD_BUFFER_HEADER_SIZE, version);
    }
    queue->next_time_ns = cursor_next_time(&queue->cursor);
    return TRUE;
}

static int earlier_first(gconstpointer a, gconstpointer b)
{
    const struct thread_queue *first = a;
    const struct thread_queue *second = b;
    if (first->next_time_ns != second->next_time_ns)
        return ASCENDING(first->next_time_ns, second->next_time_ns);
    return ASCENDING(first->number, second->number);
}

static void drop_rest_of_buffer(struct windows *windows, struct thread_queue *queue)
{
    struct wire_input *rest = &queue->cursor.in;
    recording_add_problem(windows->recording,
                          "an event has a number that is too long, so the %zu bytes up to the next "
                          "buffer are missing",
                          (size_t)(rest->end - rest->at));
    rest->at = rest->end;
    queue->is_damaged = TRUE;
}

static void merge_window(struct windows *windows, GHashTable *queues)
{
    const struct record_sink *sink = windows->sink;
    g_autoptr(GTree) waiting = g_tree_new(earlier_first);
    g_autoptr(GList) all = g_hash_table_get_keys(queues);
    for (const GList *link = all; link; link = link->next)
        if (advance(link->data, windows->version))
            g_tree_insert(waiting, link->data, NULL);

    for (GTreeNode *first; (first = g_tree_node_first(waiting));) {
        struct thread_queue *queue = g_tree_node_key(first);
        g_tree_remove(waiting, queue);
        first = g_tree_node_first(waiting);
        guint64 until_ns = first
                               ? ((const struct thread_queue *)g_tree_node_key(first))->next_time_ns
                               : G_MAXUINT64;
        gboolean has_more;
        do {
            if (queue->cursor.in.at == queue->current->data + MLPD_BUFFER_HEADER_SIZE) {
                if (!sink->may_continue(sink->data))
                    return;
                sink->begin_buffer(queue->thread, queue->is_damaged, sink->data);
            }
            if (G_LIKELY(cursor_read(&queue->cursor, &windows->record)))
                sink->take(&windows->record, queue->thread, sink->data);
            else
                drop_rest_of_buffer(windows, queue);
        } while ((has_more = advance(queue, windows->version)) && queue->next_time_ns <= until_ns);
        if (has_more)
            g_tree_insert(waiting, queue, NULL);
    }
}

void read_windows(struct input *input, guint version, struct recording *recording,
                  const struct record_sink *sink)
{
    g_autofree struct windows *windows = g_new0(struct windows, 1);
    windows->input = input;
    windows->version = version;
    windows->recording = recording;
    windows->sink = sink;
    windows->record.traces = sink->traces;
    for (GHashTable *window = gather_window(windows); window;) {
        GHashTable *next = gather_window(windows);
        merge_window(windows, window);
        g_hash_table_unref(window);
        window = next;
    }
}
