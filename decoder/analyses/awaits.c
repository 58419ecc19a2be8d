#include "decoder/analyses/awaits.h"

#include "decoder/analyses/attribution.h"
#include "decoder/analyses/await_sources.h"
#include "decoder/model/order.h"

#include <string.h>

struct open_await {
    guint64 id;
    const struct thread *thread;
    struct operation operation;
    const struct stack *chain;
    const struct stack
        *stack; /* the chain and what is awaited; null if it has no time of its own */
    guint64 start_ns;
    guint64 weight;
};

struct known_source {
    const struct symbol *class;
    const struct symbol *method;
    struct await_source source;
};

static struct await_source source_of(struct awaits *awaits, const struct symbol *class,
                                     const struct symbol *method)
{
    struct known_source key = {.class = class, .method = method};
    const struct known_source *known = g_hash_table_lookup(awaits->sources, &key);
    if (known)
        return known->source;
    key.source = find_await_source(class, method, awaits->catalog);
    g_hash_table_add(awaits->sources, g_memdup2(&key, sizeof key));
    return key.source;
}

/* A callee suspends before its caller does, on the same thread. The two chains differ in the
 * caller's line if it awaits later than it calls. */
static gboolean follows_callee(const struct awaits *awaits, const struct open_await *await)
{
    gpointer latest = g_hash_table_lookup(awaits->latest, await->thread->first);
    const struct open_await *callee = g_hash_table_lookup(awaits->open, latest);
    if (!callee || callee->operation.id != await->operation.id ||
        callee->chain->depth <= await->chain->depth ||
        callee->chain->depth - await->chain->depth > 64)
        return FALSE;
    const struct stack *frame = callee->chain;
    while (frame->depth > await->chain->depth)
        frame = frame->parent;
    return frame->plain == await->chain->plain;
}

static const struct stack *stack_with_source(struct awaits *awaits, const struct open_await *await,
                                             const struct symbol *class)
{
    struct await_source source = source_of(awaits, class, await->chain->method);
    if (source.kind == AWAIT_METHOD ||
        ((source.kind == AWAIT_WRAPPER || source.is_inside_api) && follows_callee(awaits, await)))
        return NULL;
    const struct stack *chain = source.is_inside_api ? await->chain->parent : await->chain;
    gboolean is_method = strchr(source.name->name, ':') != NULL;
    while (is_method && chain->method && g_str_has_prefix(chain->method->name, source.name->name))
        chain = chain->parent;
    return catalog_stack(awaits->catalog, chain, source.name);
}

static void take_begin(const struct event *event, gpointer data)
{
    struct awaits *awaits = data;
    const __typeof__(event->as.await_begin) *row = &event->as.await_begin;
    struct operation operation = event_operation(event);
    awaits->is_in_log = TRUE;
    awaits->stream = event->thread->first;
    awaits->read_until_ns = event->time_ns;
    if (!operation_filter_wants(awaits->wanted, operation))
        return;
    if (g_hash_table_size(awaits->open) >= OPEN_AWAIT_LIMIT) {
        awaits->dropped_count++;
        return;
    }
    guint64 weight = awaits->wanted->filter->request ? 1 : CLAMP(row->weight, 1, G_MAXUINT32);
    struct open_await await = {.id = row->await,
                               .thread = row->thread,
                               .operation = operation,
                               .chain = async_chain(awaits->stacks, row->stack),
                               .start_ns = event->time_ns,
                               .weight = weight};
    await.stack = stack_with_source(awaits, &await, row->class);
    g_hash_table_insert(awaits->latest, row->thread->first, GSIZE_TO_POINTER(row->await));
    g_hash_table_insert(awaits->open, GSIZE_TO_POINTER(row->await),
                        g_memdup2(&await, sizeof await));
}

/* The variance is that of Horvitz and Thompson, and so is 0 for an await that stands for itself. */
static void add_to_tally(struct awaits *awaits, const struct open_await *await, guint64 end_ns)
{
    const struct filter *filter = awaits->wanted->filter;
    guint64 count = filter_wants_time(filter, await->start_ns) ? await->weight : 0;
    guint64 ns = filter_overlap(filter, await->start_ns, end_ns);
    if (count == 0 && ns == 0)
        return;
    tally_cell(awaits->recorded, NULL, await->stack, NULL, await->operation.route)
        ->amounts.of[MEASURE_COUNT]++;
    double variance = (double)await->weight * (double)(await->weight - 1);
    struct cell *cell =
        tally_cell(awaits->tally, await->thread, await->stack, NULL, await->operation.route);
    amounts_add(
        &cell->amounts,
        &(struct amounts){
            .of = {[MEASURE_COUNT] = count, [MEASURE_NS] = ns * await->weight},
            .variance = {
                [MEASURE_COUNT] = variance, [MEASURE_NS] = variance * (double)ns * (double)ns}});
    struct buckets *buckets = awaits->tally->buckets;
    if (buckets && count > 0)
        buckets_at(buckets, cell, await->start_ns)->of[MEASURE_COUNT] += count;
    if (buckets && ns > 0)
        buckets_add_spans(buckets, cell, MAX(await->start_ns, filter->from_ns), ns, await->weight);
}

static void close_await(struct awaits *awaits, const struct open_await *await, guint64 end_ns)
{
    if (!await->stack)
        return;
    add_to_tally(awaits, await, end_ns);
    waterfalls_add_step(awaits->waterfalls, await->operation.id,
                        (struct request_step){.kind = STEP_AWAIT,
                                              .name = await->stack->method,
                                              .stack = await->stack,
                                              .start_ns = await->start_ns,
                                              .end_ns = MAX(end_ns, await->start_ns),
                                              .status = FIELD_ABSENT,
                                              .id = await->id,
                                              .weight = await->weight});
}

static void take_end(const struct event *event, gpointer data)
{
    struct awaits *awaits = data;
    gpointer id = GSIZE_TO_POINTER(event->as.await_end.await);
    const struct open_await *await = g_hash_table_lookup(awaits->open, id);
    awaits->read_until_ns = event->time_ns;
    if (!await)
        return;
    close_await(awaits, await, event->time_ns);
    g_hash_table_remove(awaits->open, id);
}

static int by_id(gconstpointer a, gconstpointer b)
{
    return ASCENDING(((const struct open_await *)a)->id, ((const struct open_await *)b)->id);
}

static void close_all(struct awaits *awaits, guint64 end_ns)
{
    g_autoptr(GList) open = g_list_sort(g_hash_table_get_values(awaits->open), by_id);
    for (const GList *each = open; each; each = each->next)
        close_await(awaits, each->data, end_ns);
    g_hash_table_remove_all(awaits->open);
    g_hash_table_remove_all(awaits->latest);
}

/* The end of any open await may have been lost, so each counts only as far as it is known to have
 * lasted. */
static void take_gap(const struct event *event, gpointer data)
{
    struct awaits *awaits = data;
    if (event->thread->first == awaits->stream)
        close_all(awaits, awaits->read_until_ns);
}

void awaits_end_recording(struct awaits *awaits, const struct recording *recording)
{
    close_all(awaits, recording->duration_ns);
}

static gboolean is_idle(const struct cell *cell)
{
    const struct stack *program = program_frame(cell->stack);
    for (const struct stack *frame = cell->stack; program && frame != program;
         frame = frame->parent)
        if (awaits_shutdown(frame->method))
            return TRUE;
    return !program;
}

static gboolean keep_unless_idle(const struct cell *cell, gpointer data)
{
    struct awaits *awaits = data;
    if (cell->route || !is_idle(cell))
        return TRUE;
    awaits->idle_ns += cell->amounts.of[MEASURE_NS];
    return FALSE;
}

void awaits_drop_idle(struct awaits *awaits)
{
    tally_retain(awaits->tally, keep_unless_idle, awaits);
    tally_retain(awaits->recorded, keep_unless_idle, awaits);
}

/* A chain begins at its first program frame or, without any, after the server's frames. */
static const struct stack *without_server(const struct stack *stack, struct catalog *catalog)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    guint in_program = 0;
    guint past_server = 0;
    for (const struct stack *frame = stack; frame->method; frame = frame->parent) {
        g_ptr_array_add(frames, (gpointer)frame);
        if (frame->method->role == ROLE_PROGRAM)
            in_program = frames->len;
        if (frames->len <= 2 ||
            !g_str_has_prefix(frame->method->name, "Microsoft.AspNetCore.Server."))
            past_server = frames->len;
    }
    guint kept = in_program ? in_program : past_server;
    stack = catalog->root;
    while (kept > 0) {
        const struct stack *frame = frames->pdata[--kept];
        stack = catalog_stack_at(catalog, stack, (struct frame){frame->method, frame->location});
    }
    return stack;
}

static void shorten_chains(struct awaits *awaits)
{
    const GPtrArray *cells = awaits->tally->cells;
    g_autofree const struct stack **shorter =
        g_new0(const struct stack *, awaits->catalog->stacks->len);
    for (guint i = 0; i < cells->len; i++) {
        const struct stack *stack = ((const struct cell *)cells->pdata[i])->stack;
        if (!shorter[stack->index])
            shorter[stack->index] = without_server(stack, awaits->catalog);
    }
    tally_replace_stacks(awaits->tally, shorter);
}

static void scale(struct amounts *amounts, enum measure measure, double factor)
{
    amounts->of[measure] = (guint64)MIN((double)amounts->of[measure] * factor + 0.5, 0x1p62);
    amounts->variance[measure] *= factor * factor;
}

/* Returns whether any cell has changed. */
static gboolean correct_weights(const struct tally *tally, const struct requests *requests)
{
    gboolean has_changed = FALSE;
    for (guint i = 0; i < tally->cells->len; i++) {
        struct cell *cell = tally->cells->pdata[i];
        const struct route_summary *route = requests_route(requests, cell->route);
        struct request_sums factors =
            route ? await_correction(&route->await_coverage) : (struct request_sums){1, 1};
        if (factors.count == 1 && factors.ns == 1)
            continue;
        scale(&cell->amounts, MEASURE_COUNT, factors.count);
        scale(&cell->amounts, MEASURE_NS, factors.ns);
        has_changed = TRUE;
    }
    return has_changed;
}

static void estimate_all_awaits(struct awaits *awaits, const struct requests *requests)
{
    const struct buckets *buckets = awaits->tally->buckets;
    gboolean has_weights = tally_total(awaits->tally).variance[MEASURE_COUNT] > 0;
    awaits->is_sampled = correct_weights(awaits->tally, requests) || has_weights;
    for (int i = 0; buckets && i < BUCKET_LIMIT; i++)
        if (buckets->at[i])
            correct_weights(buckets->at[i], requests);
}

void awaits_finish(struct awaits *awaits, const struct requests *requests)
{
    if (tally_is_empty(awaits->tally))
        return;
    awaits->recorded_count = tally_total(awaits->recorded).of[MEASURE_COUNT];
    if (!awaits->wanted->filter->request)
        estimate_all_awaits(awaits, requests);
    shorten_chains(awaits);
}

void awaits_init(struct awaits *awaits, struct dispatcher *events)
{
    awaits->recorded = tally_new();
    awaits->open = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    awaits->latest = g_hash_table_new(NULL, NULL);
    awaits->sources = g_hash_table_new_full(hash_pointer_pair, pointer_pairs_equal, g_free, NULL);
    subscribe(events, EVENT_await_begin, take_begin, awaits);
    subscribe(events, EVENT_await_end, take_end, awaits);
    subscribe(events, EVENT_GAP, take_gap, awaits);
}

void awaits_clear(struct awaits *awaits)
{
    tally_free(awaits->recorded);
    g_hash_table_unref(awaits->open);
    g_hash_table_unref(awaits->latest);
    g_hash_table_unref(awaits->sources);
}
