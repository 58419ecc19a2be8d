#include "decoder/analyses/kept_requests.h"

#include "decoder/model/order.h"

enum {
    CANDIDATE_LIMIT = 24,
    STEPS_OF_ONE = 500, /* --request shows the rest */
    STEPS_OF_ALL = 300000,
};

GPtrArray *request_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)request_free);
}

/* Returns a copy with as many of the first steps as there is room for. */
static struct request *copy_within_limits(struct requests *requests, const struct request *request)
{
    struct request *copy = request_copy(request);
    guint count = MIN(STEPS_OF_ONE, STEPS_OF_ALL - requests->kept_steps);
    if (request_step_count(request) > count) {
        g_array_unref(copy->steps);
        copy->steps = g_array_new(FALSE, FALSE, sizeof(struct request_step));
        g_array_append_vals(copy->steps, request->steps->data, count);
        copy->omitted_steps += request->steps->len - count;
    }
    requests->kept_steps += request_step_count(copy);
    return copy;
}

typedef guint64 request_score(const struct request *request);

/* LIST has the LIMIT requests with the highest scores so far, the highest first. */
static void keep_among_best(struct requests *requests, GPtrArray *list, guint limit,
                            request_score *score, const struct request *request)
{
    guint place = list->len;
    while (place > 0 && score(list->pdata[place - 1]) < score(request))
        place--;
    if (place == limit)
        return;
    if (list->len == limit) {
        requests->kept_steps -= request_step_count(list->pdata[limit - 1]);
        g_ptr_array_remove_index(list, limit - 1);
    }
    g_ptr_array_insert(list, (gint)place, copy_within_limits(requests, request));
}

static guint64 slowness(const struct request *request)
{
    return request->duration_ns;
}

/* It is random, but the same each time that the log is read. Any request with awaits beats all
 * without. The weight makes up for the times at which few requests had theirs recorded. */
static guint64 luck(const struct request *request)
{
    const guint64 odd = G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    guint64 mixed = (request->operation ^ request->start_ns) * odd;
    guint64 draw = (mixed ^ mixed >> 32) * odd >> 32;
    return request->await_weight ? G_MAXUINT64 - draw / request->await_weight : draw;
}

void keep_if_telling(struct requests *requests, struct route_summary *route,
                     const struct request *request)
{
    keep_among_best(requests, route->slowest, SLOWEST_REQUEST_LIMIT, slowness, request);
    keep_among_best(requests, route->typical, CANDIDATE_LIMIT, luck, request);
}

static guint64 distance(gconstpointer element, guint64 ns)
{
    guint64 duration_ns = (*(const struct request *const *)element)->duration_ns;
    return duration_ns > ns ? duration_ns - ns : ns - duration_ns;
}

static int nearer_first(gconstpointer a, gconstpointer b, gpointer median_ns)
{
    return ASCENDING(distance(a, *(guint64 *)median_ns), distance(b, *(guint64 *)median_ns));
}

static gboolean are_one_request(gconstpointer a, gconstpointer b)
{
    const struct request *first = a;
    const struct request *second = b;
    return first->operation == second->operation &&
           first->thread->recording == second->thread->recording;
}

void settle_typical_requests(struct route_summary *route)
{
    GPtrArray *typical = route->typical;
    for (guint i = typical->len; i-- > 0;)
        if (g_ptr_array_find_with_equal_func(route->slowest, typical->pdata[i], are_one_request,
                                             NULL))
            g_ptr_array_remove_index(typical, i);
    guint64 median_ns = latencies_percentile(&route->latencies, 50);
    g_ptr_array_sort_with_data(typical, nearer_first, &median_ns);
    g_ptr_array_set_size(typical, (gint)MIN(typical->len, TYPICAL_REQUEST_LIMIT));
}
