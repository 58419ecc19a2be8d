/* Viewers nest the async slices that share an id, so those must not cross. A request and the spans
 * that nest in it make one strand, and spans that run beside those make further ones.
 *
 * Perfetto finds room for the strands by itself. DevTools shows async slices only if they look like
 * those of performance.measure(), and puts each on the track that its `detail` names. */
#include "decoder/outputs/export/chrome_requests.h"

#include "decoder/outputs/json/json.h"

#include <inttypes.h>

#define CATEGORY "blink.user_timing"

enum {
    ROW_LIMIT = 1000 /* of one route; the last row takes all that is left */
};

struct request_writer {
    struct trace *trace;
    const struct filter *filter;
    gboolean with_peers;
    guint64 last_id;
    GHashTable *rows; /* by route: an array of the times until which its rows are taken */
};

struct strand {
    const struct request *request;
    struct track track;
    guint64 axis_ns;
    guint64 id;
    char *detail; /* a JSON string */
};

struct request_writer *request_writer_new(struct trace *trace, const struct filter *filter,
                                          gboolean with_peers)
{
    struct request_writer writer = {
        trace, filter, with_peers, 0,
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return g_memdup2(&writer, sizeof writer);
}

void request_writer_free(struct request_writer *writer)
{
    g_hash_table_unref(writer->rows);
    g_free(writer);
}

/* Returns the route's first row that is free from the start of the request to its end. */
static guint take_row(struct request_writer *writer, const struct strand *strand)
{
    const struct request *request = strand->request;
    GArray *rows = g_hash_table_lookup(writer->rows, request->route);
    if (!rows) {
        rows = g_array_new(FALSE, TRUE, sizeof(guint64));
        g_hash_table_insert(writer->rows, (gpointer)request->route, rows);
    }
    guint64 start_ns = strand->axis_ns + request->start_ns;
    guint row = 0;
    while (row < MIN(rows->len, ROW_LIMIT - 1) && g_array_index(rows, guint64, row) > start_ns)
        row++;
    g_array_set_size(rows, MAX(rows->len, row + 1));
    g_array_index(rows, guint64, row) = start_ns + request->duration_ns;
    return row;
}

static void begin_strand(struct request_writer *writer, struct strand *strand)
{
    g_autofree char *route = json_quote(strand->request->route->name);
    g_autofree char *detail = g_strdup_printf("{\"devtools\":{\"trackGroup\":%s,\"track\":\"%u\"}}",
                                              route, take_row(writer, strand) + 1);
    g_free(strand->detail);
    strand->detail = json_quote(detail);
    strand->id = ++writer->last_id;
}

/* Leaves the event open. A span may outlast its request, but its slice may not. */
static void open_edge(struct request_writer *writer, const struct strand *strand, char phase,
                      const struct symbol *name, guint64 time_ns)
{
    const struct request *request = strand->request;
    time_ns = CLAMP(time_ns, request->start_ns, request->start_ns + request->duration_ns);
    time_ns = CLAMP(time_ns, writer->filter->from_ns, writer->filter->to_ns);
    g_autofree char *quoted = json_quote(name->name);
    trace_open_event(writer->trace, phase, quoted, CATEGORY, strand->track,
                     strand->axis_ns + time_ns);
    fprintf(writer->trace->out, ",\"id2\":{\"local\":\"0x%" PRIx64 "\"}", strand->id);
}

static void put_end(struct request_writer *writer, const struct strand *strand,
                    const struct symbol *name, guint64 time_ns)
{
    open_edge(writer, strand, 'e', name, time_ns);
    fputc('}', writer->trace->out);
}

static void put_argument(struct request_writer *writer, const char *key, guint64 number)
{
    if (number != FIELD_ABSENT)
        fprintf(writer->trace->out, ",\"%s\":%" PRIu64, key, number);
}

/* Leaves the arguments open. */
static void open_beginning(struct request_writer *writer, const struct strand *strand,
                           const struct symbol *name, guint64 time_ns)
{
    open_edge(writer, strand, 'b', name, time_ns);
    fprintf(writer->trace->out, ",\"args\":{\"detail\":%s,\"trace_id\":\"%s\"", strand->detail,
            trace_id_text(strand->request->trace_high, strand->request->trace).text);
}

static void begin_span(struct request_writer *writer, const struct strand *strand,
                       const struct request_step *span)
{
    open_beginning(writer, strand, span->name, span->start_ns);
    put_argument(writer, "status", span->status);
    g_autofree char *peer =
        writer->with_peers && span->peer && *span->peer ? json_quote(span->peer) : NULL;
    if (peer)
        fprintf(writer->trace->out, ",\"peer\":%s", peer);
    fputs(span->is_unfinished ? ",\"unfinished\":true}}" : "}}", writer->trace->out);
}

/* Writes the spans that nest, and returns the others. One that merely runs within the time of
 * another is not drawn as its child. */
static GPtrArray *put_spans(struct request_writer *writer, const struct strand *strand,
                            const GPtrArray *spans)
{
    GPtrArray *others = g_ptr_array_new();
    GQueue open = G_QUEUE_INIT;
    for (guint i = 0; i <= spans->len; i++) {
        struct request_step *span = i < spans->len ? g_ptr_array_index(spans, i) : NULL;
        const struct request_step *around;
        while ((around = g_queue_peek_head(&open)) && (!span || around->end_ns <= span->start_ns)) {
            put_end(writer, strand, around->name, around->end_ns);
            g_queue_pop_head(&open);
        }
        if (span && around && (around->id != span->parent || around->end_ns < span->end_ns)) {
            g_ptr_array_add(others, span);
        } else if (span) {
            begin_span(writer, strand, span);
            g_queue_push_head(&open, span);
        }
    }
    return others;
}

static void begin_request(struct request_writer *writer, const struct strand *strand)
{
    const struct request *request = strand->request;
    open_beginning(writer, strand, request->route, request->start_ns);
    put_argument(writer, "status", request->status);
    for (int part = 0; part < PART_COUNT; part++)
        put_argument(writer, time_part_names[part].json_key, request->parts_ns[part]);
    put_argument(writer, "allocated_bytes", request->allocated);
    if (request->omitted_steps > 0)
        put_argument(writer, "omitted_steps", request->omitted_steps);
    fputs("}}", writer->trace->out);
}

void put_request(struct request_writer *writer, const struct request *request, guint64 pid,
                 guint64 axis_ns)
{
    struct strand strand = {.request = request, .track = {pid, 0}, .axis_ns = axis_ns};
    g_autoptr(GPtrArray) spans = g_ptr_array_new();
    for (guint i = 0; i < request_step_count(request); i++)
        g_ptr_array_add(spans, &g_array_index(request->steps, struct request_step, i));
    begin_strand(writer, &strand);
    begin_request(writer, &strand);
    g_autoptr(GPtrArray) left = put_spans(writer, &strand, spans);
    put_end(writer, &strand, request->route, request->start_ns + request->duration_ns);
    while (left->len > 0) {
        g_autoptr(GPtrArray) offered = left;
        begin_strand(writer, &strand);
        left = put_spans(writer, &strand, offered);
    }
    g_free(strand.detail);
}
