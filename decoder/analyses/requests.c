#include "decoder/analyses/requests.h"

#include "decoder/analyses/kept_requests.h"
#include "decoder/analyses/route_details.h"
#include "decoder/model/order.h"

enum {
    ROUTE_LIMIT = 5000,
    DETAIL_LIMIT = 200000,
};

static void free_route(gpointer data)
{
    struct route_summary *route = data;
    latencies_clear(&route->latencies);
    g_ptr_array_unref(route->slowest);
    g_ptr_array_unref(route->typical);
    g_ptr_array_unref(route->with_awaits);
    route_details_free(route->details);
    g_free(route);
}

static struct route_summary *route_named(struct requests *requests, const struct symbol *name)
{
    struct route_summary *route = g_hash_table_lookup(requests->routes_by_name, name);
    if (!route && requests->routes->len >= ROUTE_LIMIT) {
        requests->has_too_many_routes = TRUE;
        name = catalog_symbol(requests->catalog, ROUTE_BEYOND_LIMIT, "");
        route = g_hash_table_lookup(requests->routes_by_name, name);
    }
    if (route)
        return route;
    route = g_new(struct route_summary, 1);
    *route = (struct route_summary){.name = name,
                                    .allocated = FIELD_ABSENT,
                                    .slowest = request_list_new(),
                                    .typical = request_list_new(),
                                    .with_awaits = request_list_new(),
                                    .details = route_details_new()};
    g_hash_table_insert(requests->routes_by_name, (gpointer)name, route);
    g_ptr_array_add(requests->routes, route);
    return route;
}

static void add_request(const struct request *request, const GArray *samples, gpointer data)
{
    struct requests *requests = data;
    struct route_summary *route = route_named(requests, request->route);
    requests->count++;
    requests->total_ns += request->duration_ns;
    latencies_add(&route->latencies, request->duration_ns);
    route->error_count += request_has_failed(request) ? 1 : 0;
    route->total_ns += request->duration_ns;
    route->upgraded_ns += request_was_upgraded(request) ? request->duration_ns : 0;
    for (int part = 0; part < PART_COUNT; part++)
        route->parts_ns[part] += request->parts_ns[part];
    if (request->allocated != FIELD_ABSENT)
        route->allocated =
            request->allocated + (route->allocated == FIELD_ABSENT ? 0 : route->allocated);
    requests->omitted_steps += request->omitted_steps;
    await_coverage_add(&route->await_coverage, request);
    route_details_add(route->details, request, samples, &requests->room);
    keep_if_telling(&requests->kept_steps, route, request);
    if (requests->wanted->filter->request && requests->selected->len < SELECTED_REQUEST_LIMIT)
        g_ptr_array_add(requests->selected, request_copy(request));
    if (requests->listener.take)
        requests->listener.take(request, requests->listener.data);
}

static void take_request(const struct event *event, gpointer data)
{
    struct requests *requests = data;
    struct request request = request_of_event(event);
    const struct filter *filter = requests->wanted->filter;
    if (filter->request) /* a chosen request stands for itself alone, as its awaits do */
        request.await_weight = MIN(request.await_weight, 1);
    struct operation operation = {request.operation, request.route, request.trace, 0};
    waterfalls_end_request(requests->waterfalls, &request,
                           filter_wants_time(filter, request.start_ns + request.duration_ns) &&
                               operation_filter_wants(requests->wanted, operation) &&
                               (!filter->request || filter->trace_high == request.trace_high));
}

void requests_init(struct requests *requests, struct dispatcher *events, struct catalog *catalog,
                   struct operation_filter *wanted)
{
    *requests = (struct requests){.routes = g_ptr_array_new_with_free_func(free_route),
                                  .selected = request_list_new(),
                                  .catalog = catalog,
                                  .wanted = wanted,
                                  .waterfalls = waterfalls_new(events, add_request, requests),
                                  .room = DETAIL_LIMIT,
                                  .routes_by_name = g_hash_table_new(NULL, NULL)};
    subscribe(events, EVENT_request, take_request, requests);
}

void requests_clear(struct requests *requests)
{
    g_ptr_array_unref(requests->routes);
    g_ptr_array_unref(requests->selected);
    waterfalls_free(requests->waterfalls);
    g_hash_table_unref(requests->routes_by_name);
}

DEFINE_POINTER_ORDER(more_time_first, route_summary, total_ns, DESCENDING)
DEFINE_POINTER_ORDER(earlier_first, request, start_ns, ASCENDING)

void requests_finish(struct requests *requests)
{
    g_ptr_array_sort(requests->routes, more_time_first);
    g_ptr_array_sort(requests->selected, earlier_first);
    for (guint i = 0; i < requests->routes->len; i++)
        settle_typical_requests(requests->routes->pdata[i]);
}

const struct route_summary *requests_route(const struct requests *requests,
                                           const struct symbol *name)
{
    return g_hash_table_lookup(requests->routes_by_name, name);
}

GPtrArray *route_spans(const struct route_summary *route, struct catalog *catalog)
{
    struct group_query all = {0, route->latencies.count, BY_PEER, NULL};
    GPtrArray *spans = route_details_group(route->details, all, catalog).activities;
    for (guint i = spans->len; i-- > 0;)
        if (((const struct route_activity *)spans->pdata[i])->kind != STEP_SPAN)
            g_ptr_array_remove_index(spans, i);
    return spans;
}
