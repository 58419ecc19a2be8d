#include "decoder/analyses/step_nesting.h"

#include "decoder/model/order.h"

/* The spans that have begun so far. */
struct spans {
    GHashTable *by_id;
    GPtrArray *lasting; /* those that no later one outlasts, and so in the order of falling ends */
};

static int in_order_of_starts(gconstpointer a, gconstpointer b)
{
    const struct request_step *first = a;
    const struct request_step *second = b;
    int order = ASCENDING(first->start_ns, second->start_ns);
    order = order ? order : ASCENDING(first->kind, second->kind);
    return order ? order : DESCENDING(first->end_ns, second->end_ns);
}

static void add_span(struct spans *spans, struct request_step *span)
{
    GPtrArray *lasting = spans->lasting;
    while (lasting->len > 0 &&
           ((const struct request_step *)lasting->pdata[lasting->len - 1])->end_ns <= span->end_ns)
        g_ptr_array_remove_index(lasting, lasting->len - 1);
    g_ptr_array_add(lasting, span);
    g_hash_table_insert(spans->by_id, GSIZE_TO_POINTER(span->id), span);
}

/* A span is inside its parent. Awaits and waits do not name one, so they go inside the latest span
 * that covers them. Returns null if there is none. */
static const struct request_step *span_around(const struct spans *spans,
                                              const struct request_step *step)
{
    if (step->kind == STEP_SPAN)
        return step->parent ? g_hash_table_lookup(spans->by_id, GSIZE_TO_POINTER(step->parent))
                            : NULL;
    const struct request_step *around = NULL;
    for (guint low = 0, high = spans->lasting->len; low < high;) {
        guint middle = (low + high) / 2;
        const struct request_step *span = spans->lasting->pdata[middle];
        if (span->end_ns >= step->end_ns) {
            around = span;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return around;
}

static void set_depths(struct request_step *steps, guint count)
{
    struct spans spans = {g_hash_table_new(NULL, NULL), g_ptr_array_new()};
    for (guint i = 0; i < count; i++) {
        const struct request_step *around = span_around(&spans, &steps[i]);
        steps[i].depth = around ? around->depth + 1 : 0;
        if (steps[i].kind == STEP_SPAN)
            add_span(&spans, &steps[i]);
    }
    g_hash_table_unref(spans.by_id);
    g_ptr_array_unref(spans.lasting);
}

void arrange_steps(struct request *request)
{
    guint64 end_ns = request->start_ns + request->duration_ns;
    g_array_sort(request->steps, in_order_of_starts);
    struct request_step *steps = (struct request_step *)request->steps->data;
    guint count = 0;
    for (; count < request->steps->len && steps[count].start_ns <= end_ns; count++)
        if (steps[count].is_unfinished)
            steps[count].end_ns = end_ns;
    if (count > 1)
        set_depths(steps, count);
    g_array_set_size(request->steps, count);
}
