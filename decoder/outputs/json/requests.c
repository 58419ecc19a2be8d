#include "decoder/outputs/json/requests.h"

#include "decoder/analyses/slow_requests.h"
#include "decoder/outputs/json/parts.h"
#include "decoder/outputs/units.h"

static const char *const span_kind_names[SPAN_KIND_COUNT] = {
    [SPAN_INTERNAL] = "internal", [SPAN_HTTP_CALL] = "http", [SPAN_CLIENT] = "client"};

static void set_optional(JsonObject *object, const char *key, guint64 number)
{
    if (number == FIELD_ABSENT)
        json_object_set_null_member(object, key);
    else
        json_set_number(object, key, number);
}

static void set_split(JsonObject *object, const guint64 parts_ns[PART_COUNT], guint64 allocated)
{
    for (int part = 0; part < PART_COUNT; part++)
        json_set_number(object, time_part_names[part].json_key, parts_ns[part]);
    set_optional(object, "allocated_bytes", allocated);
}

/* Ignores the sums of WHAT. */
static JsonObject *append_activity(JsonArray *list, const struct route_activity *what)
{
    JsonObject *object = json_append_object(list);
    json_object_set_string_member(object, "kind", step_kind_names[what->kind]);
    if (what->name)
        json_object_set_string_member(object, "name", what->name->name);
    if (what->kind == STEP_SPAN)
        json_object_set_string_member(object, "span_kind", span_kind_names[what->span_kind]);
    if (what->peer)
        json_object_set_string_member(object, "peer", what->peer);
    if (what->method)
        json_set_symbol(object, "method", what->method);
    json_set_location(object, what->line);
    return object;
}

static void append_step(JsonArray *list, const struct request *request,
                        const struct request_step *step)
{
    struct route_activity activity = activity_of_step(step);
    JsonObject *object = append_activity(list, &activity);
    json_set_number(object, "offset_ns", request_step_offset(request, step));
    json_set_number(object, "duration_ns", step->end_ns - step->start_ns);
    json_set_number(object, "depth", step->depth);
    if (step->kind != STEP_SPAN)
        return;
    set_optional(object, "status", step->status);
    json_object_set_boolean_member(object, "unfinished", step->is_unfinished);
}

static JsonObject *append_request(JsonArray *list, const struct request *request)
{
    JsonObject *object = json_append_object(list);
    json_object_set_string_member(object, "trace_id",
                                  trace_id_text(request->trace_high, request->trace).text);
    json_object_set_string_member(object, "route", request->route->name);
    json_set_number(object, "pid", request->thread->recording->pid);
    set_optional(object, "status", request->status);
    json_set_number(object, "start_ns", request->start_ns);
    json_set_number(object, "duration_ns", request->duration_ns);
    set_split(object, request->parts_ns, request->allocated);
    json_object_set_boolean_member(object, "awaits_recorded", request->await_weight > 0);
    return object;
}

static void add_request_list(JsonObject *parent, const char *key, const GPtrArray *requests,
                             guint limit)
{
    JsonArray *list = json_add_array(parent, key);
    for (guint i = 0; i < MIN(requests->len, limit); i++)
        append_request(list, requests->pdata[i]);
}

static void add_group(JsonObject *parent, const char *key, const struct request_group *group,
                      const struct route_summary *route)
{
    JsonObject *object = json_add_object(parent, key);
    guint64 parts_ns[PART_COUNT];
    for (int part = 0; part < PART_COUNT; part++)
        parts_ns[part] = whole_number(group->parts_ns[part]);
    json_set_number(object, "count", whole_number(group->count));
    json_set_number(object, "duration_ns", whole_number(group->duration_ns));
    set_split(object, parts_ns,
              route->allocated == FIELD_ABSENT ? FIELD_ABSENT : whole_number(group->allocated));
}

static void add_comparison(JsonObject *parent, const struct route_summary *route,
                           struct catalog *catalog, guint limit)
{
    struct slow_requests comparison;
    if (!compare_slow_requests(&comparison, route, catalog)) {
        json_object_set_null_member(parent, "comparison");
        return;
    }
    JsonObject *object = json_add_object(parent, "comparison");
    add_group(object, "slow", &comparison.slow, route);
    add_group(object, "typical", &comparison.typical, route);
    json_object_set_boolean_member(object, "awaits_compared", !comparison.lacks_awaits);
    JsonArray *list = json_add_array(object, "more");
    for (guint i = 0; i < MIN(comparison.excesses->len, limit); i++) {
        const struct slow_excess *excess =
            &g_array_index(comparison.excesses, struct slow_excess, i);
        JsonObject *row = append_activity(list, excess->slow);
        json_set_number(row, "slow_ns", whole_number(excess->slow->sums.ns));
        json_set_number(row, "typical_ns", whole_number(excess->typical.ns));
        json_object_set_double_member(row, "slow_count", excess->slow->sums.count);
        json_object_set_double_member(row, "typical_count", excess->typical.count);
    }
    slow_requests_clear(&comparison);
}

static void add_spans(JsonObject *parent, const struct route_summary *route,
                      struct catalog *catalog, guint limit)
{
    g_autoptr(GPtrArray) spans = route_spans(route, catalog);
    JsonArray *list = json_add_array(parent, "spans");
    double requests = (double)route->latencies.count;
    for (guint i = 0; i < MIN(spans->len, limit); i++) {
        const struct route_activity *span = spans->pdata[i];
        JsonObject *object = append_activity(list, span);
        json_set_number(object, "count", whole_number(span->sums.count * requests));
        json_set_number(object, "total_ns", whole_number(span->sums.ns * requests));
        json_set_number(object, "covered_ns", whole_number(span->sums.covered_ns * requests));
    }
}

void json_set_route_figures(JsonObject *object, const struct route_summary *route)
{
    json_set_number(object, "count", route->latencies.count);
    json_set_number(object, "errors", route->error_count);
    json_set_number(object, "p50_ns", latencies_percentile(&route->latencies, 50));
    json_set_number(object, "p99_ns", latencies_percentile(&route->latencies, 99));
    json_set_number(object, "longest_ns", route->latencies.longest_ns);
    json_set_number(object, "total_ns", route->total_ns);
}

static void append_route(JsonArray *list, const struct route_summary *route,
                         struct catalog *catalog, guint limit)
{
    JsonObject *object = json_append_object(list);
    json_object_set_string_member(object, "route", route->name->name);
    json_set_route_figures(object, route);
    set_split(object, route->parts_ns, route->allocated);
    add_request_list(object, "slowest", route->slowest, limit);
    add_request_list(object, "typical", route->typical, limit);
    add_comparison(object, route, catalog, limit);
    add_spans(object, route, catalog, limit);
}

void json_add_requests(JsonObject *root, const struct profile *profile, guint limit)
{
    const struct requests *requests = &profile->requests;
    JsonArray *routes = json_add_array(root, "requests");
    for (guint i = 0; i < MIN(requests->routes->len, limit); i++)
        append_route(routes, requests->routes->pdata[i], profile->catalog, limit);
    JsonArray *selected = json_add_array(root, "selected_requests");
    for (guint i = 0; i < MIN(requests->selected->len, limit); i++) {
        const struct request *request = requests->selected->pdata[i];
        JsonObject *object = append_request(selected, request);
        JsonArray *steps = json_add_array(object, "steps");
        for (guint j = 0; j < request_step_count(request); j++)
            append_step(steps, request, &g_array_index(request->steps, struct request_step, j));
        json_set_number(object, "omitted_steps", request->omitted_steps);
    }
}

void json_add_await_remarks(JsonObject *root, const struct profile *profile,
                            guint limit G_GNUC_UNUSED)
{
    json_object_set_boolean_member(root, "awaits_estimated", profile->awaits.is_sampled);
    json_set_number(root, "idle_await_ns", profile->awaits.idle_ns);
}
