#include "decoder/analyses/requests.h"

#include "decoder/model/order.h"

static void free_route(gpointer data)
{
    struct route_summary *route = data;
    latencies_clear(&route->latencies);
    g_ptr_array_unref(route->slowest);
    g_ptr_array_unref(route->typical);
    g_free(route);
}

static GPtrArray *new_request_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)request_free);
}

static struct route_summary *route_named(struct requests *requests, const struct symbol *name)
{
    struct route_summary *route = g_hash_table_lookup(requests->routes_by_name, name);
    if (route)
        return route;
    route = g_new(struct route_summary, 1);
    *route = (struct route_summary){.name = name,
                                    .allocated = FIELD_ABSENT,
                                    .slowest = new_request_list(),
                                    .typical = new_request_list()};
    g_hash_table_insert(requests->routes_by_name, (gpointer)name, route);
    g_ptr_array_add(requests->routes, route);
    return route;
}

static void keep_if_slow(GPtrArray *slowest, const struct request *request)
{
    guint place = slowest->len;
    while (place > 0 &&
           ((const struct request *)slowest->pdata[place - 1])->duration_ns < request->duration_ns)
        place--;
    if (place == SLOWEST_REQUEST_LIMIT)
        return;
    g_ptr_array_insert(slowest, (gint)place, request_copy(request));
    g_ptr_array_set_size(slowest, (gint)MIN(slowest->len, SLOWEST_REQUEST_LIMIT));
}

static void add_request(struct requests *requests, const struct request *request)
{
    struct route_summary *route = route_named(requests, request->route);
    requests->count++;
    requests->total_ns += request->duration_ns;
    latencies_add(&route->latencies, request->duration_ns);
    route->error_count += request_has_failed(request) ? 1 : 0;
    route->total_ns += request->duration_ns;
    for (int part = 0; part < PART_COUNT; part++)
        route->parts_ns[part] += request->parts_ns[part];
    if (request->allocated != FIELD_ABSENT)
        route->allocated =
            request->allocated + (route->allocated == FIELD_ABSENT ? 0 : route->allocated);
    keep_if_slow(route->slowest, request);
    if (requests->listener.take)
        requests->listener.take(request, requests->listener.data);
}

static void take_request(const struct event *event, gpointer data)
{
    struct requests *requests = data;
    struct request request = request_of_event(event);
    if (filter_wants_time(requests->filter, event->time_ns))
        add_request(requests, &request);
}

void requests_init(struct requests *requests, struct dispatcher *events, struct catalog *catalog,
                   const struct filter *filter)
{
    *requests = (struct requests){.routes = g_ptr_array_new_with_free_func(free_route),
                                  .selected = new_request_list(),
                                  .catalog = catalog,
                                  .filter = filter,
                                  .routes_by_name = g_hash_table_new(NULL, NULL)};
    subscribe(events, EVENT_request, take_request, requests);
}

void requests_clear(struct requests *requests)
{
    g_ptr_array_unref(requests->routes);
    g_ptr_array_unref(requests->selected);
    g_hash_table_unref(requests->routes_by_name);
}

DEFINE_POINTER_ORDER(more_time_first, route_summary, total_ns, DESCENDING)

void requests_finish(struct requests *requests)
{
    g_ptr_array_sort(requests->routes, more_time_first);
}

const struct route_summary *requests_route(const struct requests *requests,
                                           const struct symbol *name)
{
    return g_hash_table_lookup(requests->routes_by_name, name);
}
