#include "decoder/page/request_data.h"

#include "decoder/analyses/slow_requests.h"
#include "decoder/findings/phrases.h"
#include "decoder/outputs/json/requests.h"
#include "decoder/outputs/text/waterfall.h"

enum {
    ROUTE_LIMIT = 1000,
    STEP_LIMIT = 50000, /* of all requests together */
    EXCESS_LIMIT = 4,
    MOST_BINS = 64,
    FINEST_BIN_BITS = 6,
};

struct writer {
    struct catalog *catalog;
    const struct processes *processes;
    gboolean with_peers;
    guint steps_left;
};

static void set_if_told(JsonObject *object, const char *key, guint64 number)
{
    if (number != FIELD_ABSENT)
        json_set_number(object, key, number);
}

static void add_parts(JsonObject *object, const guint64 parts_ns[PART_COUNT])
{
    JsonArray *list = json_add_array(object, "parts_ns");
    for (int part = 0; part < PART_COUNT; part++)
        json_array_add_int_element(list, (gint64)MIN(parts_ns[part], G_MAXINT64));
}

/* The bins are as fine as fits. */
static void add_histogram(JsonObject *object, const struct latencies *latencies)
{
    guint bits = FINEST_BIN_BITS;
    while (bits > 0 && latency_step(latencies->longest_ns, bits) >=
                           latency_step(latencies->shortest_ns, bits) + MOST_BINS)
        bits--;
    g_autoptr(GArray) bins = latencies_histogram(latencies, bits);
    JsonArray *list = json_add_array(object, "bins");
    for (guint i = 0; i < bins->len; i++) {
        const struct latency_bin *bin = &g_array_index(bins, struct latency_bin, i);
        JsonObject *row = json_append_object(list);
        json_set_number(row, "from_ns", bin->from_ns);
        json_set_number(row, "to_ns", bin->to_ns);
        json_set_number(row, "count", bin->count);
    }
}

/* Ignores the sums of WHAT. */
static void name_activity(const struct writer *writer, JsonObject *object,
                          const struct route_activity *what)
{
    g_autoptr(GString) name = g_string_new(NULL);
    append_step_name(name, what->kind, what->name, writer->with_peers ? what->peer : NULL);
    json_object_set_string_member(object, "kind", step_kind_names[what->kind]);
    json_object_set_string_member(object, "name", name->str);
    if (!what->method)
        return;
    g_autofree char *place = place_phrase(what->method, what->line);
    json_object_set_string_member(object, "place", place);
}

static void describe_step(const struct writer *writer, JsonObject *object,
                          const struct request_step *step, const struct request *request)
{
    struct route_activity activity = activity_of_step(step);
    name_activity(writer, object, &activity);
    json_set_number(object, "offset_ns", request_step_offset(request, step));
    json_set_number(object, "duration_ns", step->end_ns - step->start_ns);
    json_set_number(object, "depth", step->depth);
    if (step->kind == STEP_SPAN)
        set_if_told(object, "status", step->status);
    if (step->is_unfinished)
        json_object_set_boolean_member(object, "is_unfinished", TRUE);
}

static void describe_request(struct writer *writer, JsonObject *object,
                             const struct request *request)
{
    const struct process *process = process_of(writer->processes, request->thread->recording);
    json_object_set_string_member(object, "trace_id",
                                  trace_id_text(request->trace_high, request->trace).text);
    json_set_number(object, "start_ns", process->axis_ns + request->start_ns);
    json_set_number(object, "duration_ns", request->duration_ns);
    add_parts(object, request->parts_ns);
    set_if_told(object, "status", request->status);
    set_if_told(object, "allocated", request->allocated);
    json_object_set_boolean_member(object, "has_failed", request_has_failed(request));
    json_object_set_boolean_member(object, "has_awaits", request->await_weight > 0);

    guint shown = MIN(request_step_count(request), writer->steps_left);
    writer->steps_left -= shown;
    json_set_number(object, "omitted_steps",
                    request->omitted_steps + request_step_count(request) - shown);
    JsonArray *steps = json_add_array(object, "steps");
    for (guint i = 0; i < shown; i++)
        describe_step(writer, json_append_object(steps),
                      &g_array_index(request->steps, struct request_step, i), request);
}

static void add_examples(struct writer *writer, JsonArray *list, const GPtrArray *requests)
{
    for (guint i = 0; i < requests->len; i++)
        describe_request(writer, json_append_object(list), g_ptr_array_index(requests, i));
}

static void add_slow_requests(const struct writer *writer, JsonObject *parent,
                              const struct route_summary *route)
{
    struct slow_requests comparison;
    if (!compare_slow_requests(&comparison, route, writer->catalog))
        return;
    JsonObject *object = json_add_object(parent, "slow");
    json_set_number(object, "count", whole_number(comparison.slow.count));
    json_set_number(object, "slow_ns", whole_number(comparison.slow.duration_ns));
    json_set_number(object, "typical_ns", whole_number(comparison.typical.duration_ns));
    json_object_set_boolean_member(object, "lacks_awaits", comparison.lacks_awaits);
    JsonArray *list = json_add_array(object, "more");
    for (guint i = 0; i < MIN(comparison.excesses->len, EXCESS_LIMIT); i++) {
        const struct slow_excess *excess =
            &g_array_index(comparison.excesses, struct slow_excess, i);
        JsonObject *row = json_append_object(list);
        name_activity(writer, row, excess->slow);
        json_set_number(row, "more_ns", whole_number(excess->more_ns));
    }
    slow_requests_clear(&comparison);
}

static void describe_route(struct writer *writer, JsonObject *object,
                           const struct route_summary *route)
{
    json_object_set_string_member(object, "name", route->name->name);
    json_set_route_figures(object, route);
    add_parts(object, route->parts_ns);
    set_if_told(object, "allocated", route->allocated);
    add_histogram(object, &route->latencies);
    add_slow_requests(writer, object, route);
    add_examples(writer, json_add_array(object, "slowest"), route->slowest);
    add_examples(writer, json_add_array(object, "typical"), route->typical);
}

void add_request_data(JsonObject *run, const struct profile *profile,
                      const struct processes *processes, GHashTable *symbol_numbers,
                      gboolean with_peers)
{
    struct writer writer = {profile->catalog, processes, with_peers, STEP_LIMIT};
    const GPtrArray *routes = profile->requests.routes;
    json_set_number(run, "request_count", profile->requests.count);
    json_set_number(run, "route_count", routes->len);
    JsonArray *list = json_add_array(run, "routes");
    for (guint i = 0; i < MIN(routes->len, ROUTE_LIMIT); i++) {
        const struct route_summary *route = g_ptr_array_index(routes, i);
        JsonObject *object = json_append_object(list);
        json_set_number(object, "symbol",
                        GPOINTER_TO_UINT(g_hash_table_lookup(symbol_numbers, route->name)));
        describe_route(&writer, object, route);
    }
}
