#include "decoder/analyses/kept_requests.h"

#include "decoder/model/order.h"

enum {
    CANDIDATE_LIMIT = 16,
    STEPS_OF_ONE = 500, /* --request shows the rest */
    STEPS_OF_ALL = 300000,
};

GPtrArray *request_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)request_free);
}

/* Returns a copy with as many of the first steps as there is room for. */
static struct request *copy_within_limits(guint *kept_steps, const struct request *request)
{
    struct request *copy = request_copy(request);
    guint count = MIN(STEPS_OF_ONE, STEPS_OF_ALL - *kept_steps);
    if (request_step_count(request) > count) {
        g_array_unref(copy->steps);
        copy->steps = g_array_new(FALSE, FALSE, sizeof(struct request_step));
        g_array_append_vals(copy->steps, request->steps->data, count);
        copy->omitted_steps += request->steps->len - count;
    }
    *kept_steps += request_step_count(copy);
    return copy;
}

typedef guint64 request_score(const struct request *request);

/* LIST has the LIMIT requests with the highest scores so far, the highest first. */
static void keep_among_best(guint *kept_steps, GPtrArray *list, guint limit, request_score *score,
                            const struct request *request)
{
    guint place = list->len;
    while (place > 0 && score(list->pdata[place - 1]) < score(request))
        place--;
    if (place == limit)
        return;
    if (list->len == limit) {
        *kept_steps -= request_step_count(list->pdata[limit - 1]);
        g_ptr_array_remove_index(list, limit - 1);
    }
    g_ptr_array_insert(list, (gint)place, copy_within_limits(kept_steps, request));
}

static guint64 slowness(const struct request *request)
{
    return request->duration_ns;
}

/* It is random, but the same each time that the log is read. */
static guint64 luck(const struct request *request)
{
    const guint64 odd = G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    guint64 mixed = (request->operation ^ request->start_ns) * odd;
    return (mixed ^ mixed >> 32) * odd;
}

/* The weight makes up for the times at which few requests had their awaits recorded. */
static guint64 weighted_luck(const struct request *request)
{
    return ~(~luck(request) / request->await_weight);
}

void keep_if_telling(guint *kept_steps, struct route_summary *route, const struct request *request)
{
    keep_among_best(kept_steps, route->slowest, SLOWEST_REQUEST_LIMIT, slowness, request);
    if (request->await_weight > 0)
        keep_among_best(kept_steps, route->with_awaits, CANDIDATE_LIMIT, weighted_luck, request);
    else
        keep_among_best(kept_steps, route->typical, CANDIDATE_LIMIT, luck, request);
}

struct quartiles {
    guint64 lower_ns;
    guint64 median_ns;
    guint64 upper_ns;
};

static gboolean is_in_middle_with_awaits(const struct request *request,
                                         const struct quartiles *quartiles)
{
    return request->await_weight > 0 && request->duration_ns >= quartiles->lower_ns &&
           request->duration_ns <= quartiles->upper_ns;
}

static guint64 distance(const struct request *request, guint64 ns)
{
    return request->duration_ns > ns ? request->duration_ns - ns : ns - request->duration_ns;
}

static int more_typical_first(gconstpointer a, gconstpointer b, gpointer data)
{
    const struct quartiles *quartiles = data;
    const struct request *first = *(const struct request *const *)a;
    const struct request *second = *(const struct request *const *)b;
    int order = DESCENDING(is_in_middle_with_awaits(first, quartiles),
                           is_in_middle_with_awaits(second, quartiles));
    return order ? order
                 : ASCENDING(distance(first, quartiles->median_ns),
                             distance(second, quartiles->median_ns));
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
    while (route->with_awaits->len > 0)
        g_ptr_array_add(typical, g_ptr_array_steal_index(route->with_awaits, 0));
    for (guint i = typical->len; i-- > 0;)
        if (g_ptr_array_find_with_equal_func(route->slowest, typical->pdata[i], are_one_request,
                                             NULL))
            g_ptr_array_remove_index(typical, i);
    struct quartiles quartiles = {latencies_percentile(&route->latencies, 25),
                                  latencies_percentile(&route->latencies, 50),
                                  latencies_percentile(&route->latencies, 75)};
    g_ptr_array_sort_with_data(typical, more_typical_first, &quartiles);
    g_ptr_array_set_size(typical, (gint)MIN(typical->len, TYPICAL_REQUEST_LIMIT));
}
