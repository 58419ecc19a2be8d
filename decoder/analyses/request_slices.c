#include "decoder/analyses/request_slices.h"

#include "decoder/model/order.h"

enum {
    SLICE_LIMIT = 30000
};

DEFINE_POINTER_ORDER(longer_first, request, duration_ns, DESCENDING)
DEFINE_POINTER_ORDER(earlier_first, request, start_ns, ASCENDING)

/* Requests of equal length are dropped together, so that one length describes what is left. */
static void keep_longest(struct request_slices *slices)
{
    if (slices->slice_count <= SLICE_LIMIT)
        return;
    GPtrArray *all = slices->requests;
    g_ptr_array_sort(all, longer_first);
    while (all->len > 0) {
        const struct request *last = g_ptr_array_index(all, all->len - 1);
        if (slices->slice_count <= SLICE_LIMIT && last->duration_ns >= slices->shortest_ns)
            break;
        slices->shortest_ns = MIN(last->duration_ns, G_MAXUINT64 - 1) + 1;
        slices->slice_count -= 1 + request_step_count(last);
        slices->dropped_requests++;
        g_ptr_array_remove_index(all, all->len - 1);
    }
}

static struct request *copy_with_spans(struct request_slices *slices, const struct request *request)
{
    guint64 shortest_ns = slices->is_bounded ? 0 : slices->shortest_ns;
    struct request bare = *request;
    bare.steps = NULL;
    struct request *copy = request_copy(&bare);
    for (guint i = 0; i < request_step_count(request); i++) {
        const struct request_step *step = &g_array_index(request->steps, struct request_step, i);
        if (step->kind != STEP_SPAN)
            continue;
        if (step->end_ns - step->start_ns < shortest_ns) {
            slices->dropped_spans++;
            continue;
        }
        if (!copy->steps)
            copy->steps = g_array_new(FALSE, FALSE, sizeof *step);
        g_array_append_vals(copy->steps, step, 1);
    }
    return copy;
}

static void take_request(const struct request *request, gpointer data)
{
    struct request_slices *slices = data;
    if (request->duration_ns < slices->shortest_ns) {
        slices->dropped_requests++;
        return;
    }
    struct request *copy = copy_with_spans(slices, request);
    g_ptr_array_add(slices->requests, copy);
    slices->slice_count += 1 + request_step_count(copy);
    if (slices->is_bounded && slices->slice_count / 2 >= SLICE_LIMIT)
        keep_longest(slices);
}

void request_slices_init(struct request_slices *slices, struct requests *requests,
                         guint64 granularity_ns)
{
    gboolean is_bounded = granularity_ns == FIELD_ABSENT;
    *slices = (struct request_slices){
        .requests = g_ptr_array_new_with_free_func((GDestroyNotify)request_free),
        .shortest_ns = is_bounded ? 0 : granularity_ns,
        .is_bounded = is_bounded};
    requests->listener = (struct request_sink){take_request, slices};
}

void request_slices_clear(struct request_slices *slices)
{
    g_ptr_array_unref(slices->requests);
}

void request_slices_finish(struct request_slices *slices)
{
    if (slices->is_bounded)
        keep_longest(slices);
    g_ptr_array_sort(slices->requests, earlier_first);
}
