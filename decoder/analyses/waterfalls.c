#include "decoder/analyses/waterfalls.h"

#include "decoder/analyses/step_nesting.h"
#include "decoder/model/recent_map.h"

enum {
    HOLD_NS = 1000000000,
    ENDED_LIMIT = 100000,  /* of requests that are held back */
    UNENDED_LIMIT = 20000, /* of operations with steps; some will never be seen to end */
    HELD_STEP_LIMIT = 400000,
    STEP_LIMIT = 10000, /* of one request */
    SAMPLE_LIMIT = 2000,
    LOSS_COUNT = 20000,
    EARLY_END_COUNT = 20000,
    PEER_LIMIT = 1000,
};

struct draft {
    struct request request; /* only OPERATION and the steps, until it has ended */
    GArray *samples;
    guint64 sample_count;
    guint halvings; /* of SAMPLES; each of those stands for 2 to that power */
    guint64 due_ns; /* 0 until it has ended */
    gboolean is_wanted;
    GList link; /* in one of the two queues */
};

struct open_span {
    struct draft *draft;
    guint index; /* among its steps */
};

struct span_end {
    guint64 time_ns;
    guint64 status;
};

struct waterfalls {
    waterfall_handler *handler;
    gpointer data;
    GHashTable *drafts; /* by operation */
    GQueue unended;     /* the one with the latest step last */
    GQueue ended;
    GHashTable *open_spans;
    struct recent_map losses;     /* by unended operation, how many of its steps were dropped */
    struct recent_map early_ends; /* of the spans whose beginnings have not been read */
    GHashTable *peers;
    guint64 now_ns; /* the latest end of a request */
    guint held_steps;
};

static guint count_held(const struct draft *draft)
{
    return request_step_count(&draft->request) + (draft->samples ? draft->samples->len : 0);
}

static void release(struct waterfalls *waterfalls, struct draft *draft)
{
    struct request *request = &draft->request;
    g_queue_unlink(draft->due_ns ? &waterfalls->ended : &waterfalls->unended, &draft->link);
    g_hash_table_remove(waterfalls->drafts, GSIZE_TO_POINTER(request->operation));
    waterfalls->held_steps -= count_held(draft);
    for (guint i = 0; i < request_step_count(request); i++) {
        const struct request_step *step = &g_array_index(request->steps, struct request_step, i);
        if (step->is_unfinished)
            g_hash_table_remove(waterfalls->open_spans, GSIZE_TO_POINTER(step->id));
    }
    if (draft->is_wanted && request->steps)
        arrange_steps(request);
    if (draft->is_wanted)
        waterfalls->handler(request, draft->samples, waterfalls->data);
    g_clear_pointer(&request->steps, g_array_unref);
    g_clear_pointer(&draft->samples, g_array_unref);
    g_free(draft);
}

/* Returns how many steps of OPERATION were dropped, and forgets that. */
static guint64 take_loss(struct waterfalls *waterfalls, guint64 operation)
{
    guint64 count = GPOINTER_TO_SIZE(recent_map_find(&waterfalls->losses, operation));
    if (count > 0)
        recent_map_remove(&waterfalls->losses, operation);
    return count;
}

static void drop_quietest(struct waterfalls *waterfalls)
{
    struct draft *draft = g_queue_peek_head(&waterfalls->unended);
    const struct request *request = &draft->request;
    guint64 count = request_step_count(request) + request->omitted_steps +
                    take_loss(waterfalls, request->operation);
    if (count > 0)
        recent_map_add(&waterfalls->losses, request->operation, GSIZE_TO_POINTER(count));
    release(waterfalls, draft);
}

static void release_what_is_due(struct waterfalls *waterfalls)
{
    struct draft *oldest;
    while ((oldest = g_queue_peek_head(&waterfalls->ended)) &&
           (oldest->due_ns <= waterfalls->now_ns || waterfalls->ended.length > ENDED_LIMIT ||
            waterfalls->held_steps >= HELD_STEP_LIMIT))
        release(waterfalls, oldest);
    while (waterfalls->unended.length > UNENDED_LIMIT || waterfalls->held_steps >= HELD_STEP_LIMIT)
        drop_quietest(waterfalls);
}

static struct draft *draft_of(struct waterfalls *waterfalls, guint64 operation)
{
    release_what_is_due(waterfalls);
    struct draft *draft = g_hash_table_lookup(waterfalls->drafts, GSIZE_TO_POINTER(operation));
    if (!draft) {
        draft = g_new(struct draft, 1);
        *draft = (struct draft){.request.operation = operation, .link.data = draft};
        g_hash_table_insert(waterfalls->drafts, GSIZE_TO_POINTER(operation), draft);
    } else if (!draft->due_ns) {
        g_queue_unlink(&waterfalls->unended, &draft->link);
    }
    if (!draft->due_ns)
        g_queue_push_tail_link(&waterfalls->unended, &draft->link);
    return draft;
}

static void append(struct waterfalls *waterfalls, GArray **steps, const struct request_step *step)
{
    if (!*steps)
        *steps = g_array_new(FALSE, FALSE, sizeof *step);
    g_array_append_vals(*steps, step, 1);
    waterfalls->held_steps++;
}

void waterfalls_add_step(struct waterfalls *waterfalls, guint64 operation, struct request_step step)
{
    if (!operation)
        return;
    struct draft *draft = draft_of(waterfalls, operation);
    if (request_step_count(&draft->request) == STEP_LIMIT) {
        draft->request.omitted_steps++;
        return;
    }
    append(waterfalls, &draft->request.steps, &step);
    struct open_span place = {draft, draft->request.steps->len - 1};
    if (step.is_unfinished)
        g_hash_table_insert(waterfalls->open_spans, GSIZE_TO_POINTER(step.id),
                            g_memdup2(&place, sizeof place));
}

void waterfalls_take_wait(const struct interval *wait, gpointer waterfalls)
{
    waterfalls_add_step(waterfalls, wait->operation.id,
                        (struct request_step){.kind = STEP_WAIT,
                                              .name = wait->class,
                                              .stack = wait->stack,
                                              .start_ns = wait->start_ns,
                                              .end_ns = MAX(wait->start_ns, wait->end_ns),
                                              .status = FIELD_ABSENT,
                                              .weight = 1});
}

/* Which of the COUNT samples that share a place lends it its stack. A fixed choice would favour one
 * of two threads that take turns. */
static guint64 pick_sample(guint64 place, guint64 count)
{
    return hash_pointers(GSIZE_TO_POINTER(place), GSIZE_TO_POINTER(count), NULL) % count;
}

static void halve_samples(struct waterfalls *waterfalls, struct draft *draft)
{
    struct request_step *samples = (struct request_step *)draft->samples->data;
    draft->halvings++;
    for (gsize i = 0; i < SAMPLE_LIMIT / 2; i++) {
        guint64 ns = samples[2 * i].end_ns + samples[2 * i + 1].end_ns;
        samples[i] = samples[2 * i + pick_sample(i + draft->sample_count, 2)];
        samples[i].end_ns = ns;
    }
    g_array_set_size(draft->samples, SAMPLE_LIMIT / 2);
    waterfalls->held_steps -= SAMPLE_LIMIT / 2;
}

/* Beyond the limit, the samples are thinned evenly over the request, and keep their sum. */
static void take_sample(const struct event *event, gpointer waterfalls)
{
    const __typeof__(event->as.sample) *sample = &event->as.sample;
    if (!sample->operation)
        return;
    struct draft *draft = draft_of(waterfalls, sample->operation);
    if (draft->sample_count >> draft->halvings == SAMPLE_LIMIT)
        halve_samples(waterfalls, draft);
    guint64 sharing = (guint64)1 << draft->halvings;
    guint64 place = draft->sample_count / sharing;
    guint64 turn = draft->sample_count++ % sharing;
    if (turn == 0)
        append(waterfalls, &draft->samples, &(struct request_step){.kind = STEP_CPU, .weight = 1});
    struct request_step *kept = &g_array_index(draft->samples, struct request_step, place);
    if (turn <= pick_sample(place, sharing))
        kept->stack = sample->stack;
    kept->end_ns += sample->cpu_ns;
}

static const char *keep_peer(struct waterfalls *waterfalls, const char *peer)
{
    if (!*peer)
        return NULL;
    const char *kept = g_hash_table_lookup(waterfalls->peers, peer);
    if (kept || g_hash_table_size(waterfalls->peers) == PEER_LIMIT)
        return kept ? kept : "[other hosts]";
    char *valid = g_utf8_make_valid(peer, -1);
    g_hash_table_insert(waterfalls->peers, g_strdup(peer), valid);
    return valid;
}

static void finish_span(struct request_step *span, struct span_end end)
{
    span->end_ns = MAX(span->start_ns, end.time_ns);
    span->status = end.status;
    span->is_unfinished = FALSE;
}

static void take_span_begin(const struct event *event, gpointer data)
{
    struct waterfalls *waterfalls = data;
    const __typeof__(event->as.async_span_begin) *row = &event->as.async_span_begin;
    struct request_step span = {.kind = STEP_SPAN,
                                .span_kind = row->kind < SPAN_KIND_COUNT ? (enum span_kind)row->kind
                                                                         : SPAN_INTERNAL,
                                .name = row->class,
                                .stack = row->stack,
                                .peer = keep_peer(waterfalls, row->peer),
                                .start_ns = event->time_ns,
                                .end_ns = G_MAXUINT64,
                                .status = FIELD_ABSENT,
                                .id = row->span,
                                .parent = row->parent,
                                .weight = 1,
                                .is_unfinished = TRUE};
    const struct span_end *end = recent_map_find(&waterfalls->early_ends, row->span);
    if (end) {
        finish_span(&span, *end);
        recent_map_remove(&waterfalls->early_ends, row->span);
    }
    waterfalls_add_step(waterfalls, event->operation.id, span);
}

static void take_span_end(const struct event *event, gpointer data)
{
    struct waterfalls *waterfalls = data;
    guint64 id = event->as.async_span_end.span;
    struct span_end end = {event->time_ns, event->as.async_span_end.status};
    const struct open_span *open =
        g_hash_table_lookup(waterfalls->open_spans, GSIZE_TO_POINTER(id));
    if (!open) {
        recent_map_add(&waterfalls->early_ends, id, g_memdup2(&end, sizeof end));
        return;
    }
    finish_span(&g_array_index(open->draft->request.steps, struct request_step, open->index), end);
    g_hash_table_remove(waterfalls->open_spans, GSIZE_TO_POINTER(id));
}

void waterfalls_end_request(struct waterfalls *waterfalls, const struct request *request,
                            gboolean is_wanted)
{
    waterfalls->now_ns =
        MAX(waterfalls->now_ns, MIN(request->start_ns + request->duration_ns, G_MAXINT64));
    struct draft *draft = draft_of(waterfalls, request->operation);
    if (draft->due_ns) { /* only a damaged log has a number twice */
        release(waterfalls, draft);
        draft = draft_of(waterfalls, request->operation);
    }
    struct request gathered = draft->request;
    draft->request = *request;
    draft->request.steps = gathered.steps;
    draft->request.omitted_steps =
        gathered.omitted_steps + take_loss(waterfalls, request->operation);
    draft->is_wanted = is_wanted;
    draft->due_ns = waterfalls->now_ns + HOLD_NS;
    g_queue_unlink(&waterfalls->unended, &draft->link);
    g_queue_push_tail_link(&waterfalls->ended, &draft->link);
}

void waterfalls_end_recording(struct waterfalls *waterfalls)
{
    while (waterfalls->ended.length > 0)
        release(waterfalls, g_queue_peek_head(&waterfalls->ended));
    while (waterfalls->unended.length > 0)
        release(waterfalls, g_queue_peek_head(&waterfalls->unended));
    recent_map_forget_all(&waterfalls->losses);
    recent_map_forget_all(&waterfalls->early_ends);
    waterfalls->now_ns = 0;
}

struct waterfalls *waterfalls_new(struct dispatcher *events, waterfall_handler *handler,
                                  gpointer data)
{
    struct waterfalls *waterfalls = g_new(struct waterfalls, 1);
    *waterfalls = (struct waterfalls){
        .handler = handler,
        .data = data,
        .drafts = g_hash_table_new(NULL, NULL),
        .open_spans = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .losses = recent_map_new(LOSS_COUNT, NULL),
        .early_ends = recent_map_new(EARLY_END_COUNT, g_free),
        .peers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    subscribe(events, EVENT_sample, take_sample, waterfalls);
    subscribe(events, EVENT_async_span_begin, take_span_begin, waterfalls);
    subscribe(events, EVENT_async_span_end, take_span_end, waterfalls);
    return waterfalls;
}

/* Requests are still held only if a log could not be read, and then nobody wants them. */
void waterfalls_free(struct waterfalls *waterfalls)
{
    for (const GList *link = waterfalls->ended.head; link; link = link->next)
        ((struct draft *)link->data)->is_wanted = FALSE;
    waterfalls_end_recording(waterfalls);
    g_hash_table_unref(waterfalls->drafts);
    g_hash_table_unref(waterfalls->open_spans);
    recent_map_clear(&waterfalls->losses);
    recent_map_clear(&waterfalls->early_ends);
    g_hash_table_unref(waterfalls->peers);
    g_free(waterfalls);
}
