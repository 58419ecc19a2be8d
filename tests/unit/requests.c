/* Routes, waterfalls and the filters on requests, on a simulated service. */
#include "decoder/analyses/absence.h"
#include "decoder/analyses/slow_requests.h"
#include "decoder/outputs/json/report.h"
#include "tests/unit/simulated_service.h"

#include <inttypes.h>
#include <json-glib/json-glib.h>
#include <string.h>

static void few_percentiles_are_exact(void)
{
    struct latencies latencies = {0};
    for (guint64 i = 1; i <= 200; i++)
        latencies_add(&latencies, (i * 77 % 200 + 1) * 1001);
    g_assert_cmpuint(latencies_percentile(&latencies, 50), ==, 100100);
    g_assert_cmpuint(latencies_percentile(&latencies, 99), ==, 198198);
    latencies_clear(&latencies);
}

static void many_percentiles_are_within_one_percent(void)
{
    struct latencies latencies = {0};
    for (guint64 i = 1; i <= 100000; i++)
        latencies_add(&latencies, i * i);
    for (guint percent = 1; percent <= 100; percent++)
        g_assert_cmpfloat_with_epsilon(
            (double)latencies_percentile(&latencies, percent) / (1e6 * percent * percent), 1, 0.01);
    g_autoptr(GArray) bins = latencies_histogram(&latencies, 2);
    guint64 count = 0;
    for (guint i = 0; i < bins->len; i++) {
        const struct latency_bin *bin = &g_array_index(bins, struct latency_bin, i);
        count += bin->count;
        g_assert_cmpuint(count * count, <, bin->to_ns);
    }
    g_assert_cmpuint(count, ==, 100000);
    latencies_clear(&latencies);
}

SCENARIO(time_is_split)
{
    serve(service, "GET /quick", MS(1));
    for (int i = 0; i < 2; i++) {
        begin_request(service, "GET /slow");
        compute(service, "App:Handle ()", MS(3));
        stay_suspended(service, MS(20));
        service->now_ns += MS(4);
        service->status = i == 0 ? 404 : 503;
        end_request(service);
    }
    const struct route_summary *route = finish_with_route(service);
    g_assert_cmpstr(route->name->name, ==, "GET /slow");
    g_assert_cmpuint(route->latencies.count, ==, 2);
    g_assert_cmpuint(route->error_count, ==, 1);
    g_assert_cmpuint(route->allocated, ==, 2000);
    g_assert_cmpuint(route->parts_ns[PART_CPU], ==, MS(6));
    g_assert_cmpuint(route->parts_ns[PART_AWAITING], ==, MS(40));
    g_assert_cmpuint(route->parts_ns[PART_UNEXPLAINED], ==, MS(8));
}

SCENARIO(parallel_work_leaves_nothing_unexplained)
{
    begin_request(service, "GET /parallel");
    compute(service, "App:Handle ()", MS(10));
    service->cpu_ns *= 2;
    end_request(service);
    g_assert_cmpuint(finish_with_route(service)->parts_ns[PART_UNEXPLAINED], ==, 0);
}

/* EXPECTED has "KIND DEPTH START-END" for each step, in milliseconds and with commas between. */
static void assert_waterfall(const struct request *request, const char *expected)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < request_step_count(request); i++) {
        const struct request_step *step = &g_array_index(request->steps, struct request_step, i);
        g_string_append_printf(
            found, "%s%s %u %" PRIu64 "-%" PRIu64 "%s", i > 0 ? ", " : "",
            step_kind_names[step->kind], step->depth, (step->start_ns - request->start_ns) / MS(1),
            (step->end_ns - request->start_ns) / MS(1), step->is_unfinished ? "?" : "");
    }
    g_assert_cmpstr(found->str, ==, expected);
}

SCENARIO(a_waterfall_has_spans_awaits_and_waits)
{
    begin_request(service, "GET /all");
    guint64 outer = begin_span(service, "App:Handle ()", "Load", SPAN_INTERNAL, 0);
    service->now_ns += MS(1);
    guint64 inner = begin_span(service, "App:Handle ()", "Query", SPAN_CLIENT, outer);
    await_for(service, CALL("Query"), SOCKET, MS(5));
    end_span(service, inner);
    end_span(service, outer);
    const struct stack *stack = service_stack(service, "App:Handle ()");
    service_send(service, (struct event){EVENT_lock_wait,
                                         .as.lock_wait = {.class = stack->method, .stack = stack}});
    service->now_ns += MS(2);
    service_send(service, (struct event){EVENT_lock_end, .as.lock_end.acquired = 1});
    begin_span(service, "App:Handle ()", "Forgotten", SPAN_INTERNAL, 0);
    service->now_ns += MS(1);
    end_request(service);
    assert_waterfall(finish_with_route(service)->slowest->pdata[0],
                     "span 0 0-6, span 1 1-6, await 2 1-6, wait 0 6-8, span 0 8-9?");
}

/* The end of the span is read first, then that of the request, then 0.4 s of other requests. */
SCENARIO(streams_have_no_order)
{
    begin_request(service, "GET /late");
    struct operation late = service->operation;
    service->now_ns += MS(600);
    end_span(service, 1000);
    end_request(service);
    for (int i = 0; i < 4; i++)
        serve(service, "GET /other", MS(100));
    guint64 now_ns = service->now_ns;
    service->operation = late;
    service->now_ns = MS(101);
    service->last_id = 999;
    begin_span(service, "App:Handle ()", "Query", SPAN_CLIENT, 0);
    service->now_ns = now_ns;
    assert_waterfall(finish_with_route(service)->slowest->pdata[0], "span 0 100-600");
}

SCENARIO(slow_requests_are_told_from_typical_ones)
{
    for (int i = 0; i < 1000; i++) {
        begin_request(service, "GET /books");
        compute(service, "App:Render ()", MS(2));
        await_for(service, CALL("Load"), SOCKET, MS(3));
        if (i % 100 == 50) {
            compute(service, "App:Rebuild ();List:Sort ()", MS(40));
            await_for(service, CALL("Load"), SEMAPHORE, MS(20));
        }
        end_request(service);
    }
    const struct route_summary *route = finish_with_route(service);
    g_assert_cmpuint(route->slowest->len, ==, SLOWEST_REQUEST_LIMIT);
    g_assert_cmpuint(((const struct request *)route->slowest->pdata[9])->duration_ns, ==, MS(65));
    g_assert_cmpuint(((const struct request *)route->typical->pdata[0])->duration_ns, ==, MS(5));
    struct slow_requests comparison;
    g_assert_true(compare_slow_requests(&comparison, route, service->profile->catalog));
    g_assert_cmpfloat_with_epsilon(comparison.slow.parts_ns[PART_CPU], 42e6, 1);
    g_assert_cmpfloat_with_epsilon(comparison.typical.duration_ns, 5e6, 1);
    const struct slow_excess *excesses = (const struct slow_excess *)comparison.excesses->data;
    g_assert_cmpuint(comparison.excesses->len, ==, 2);
    g_assert_cmpstr(excesses[0].slow->method->name, ==, "App:Rebuild ()");
    g_assert_cmpfloat_with_epsilon(excesses[0].more_ns, 40e6, 1);
    g_assert_cmpstr(excesses[1].slow->name->name, ==, "System.Threading.SemaphoreSlim:WaitAsync");
    slow_requests_clear(&comparison);
}

SCENARIO(requests_are_not_typical_just_for_having_awaits)
{
    for (int i = 0; i < 1000; i++) {
        begin_request(service, "GET /books");
        if (i < 50)
            await_for(service, CALL("WarmUp"), DELAY, MS(300));
        compute(service, "App:Render ()", MS(1));
        end_request(service);
    }
    const struct request *typical = finish_with_route(service)->typical->pdata[0];
    g_assert_cmpuint(typical->duration_ns, ==, MS(1));
}

SCENARIO(parallel_spans_cover_their_time_once)
{
    begin_request(service, "GET /both");
    guint64 other = begin_span(service, "App:Handle ()", "HTTP call", SPAN_HTTP_CALL, 0);
    call_server(service, "App:Handle ()", MS(10));
    end_span(service, other);
    end_request(service);
    const struct route_summary *route = finish_with_route(service);
    g_autoptr(GPtrArray) spans = route_spans(route, service->profile->catalog);
    const struct route_activity *span = spans->pdata[0];
    g_assert_cmpstr(span->peer, ==, "private.example:80");
    g_assert_cmpfloat(span->sums.ns, ==, 20e6);
    g_assert_cmpfloat(span->sums.covered_ns, ==, 10e6);
}

/* Each piece of work has its own power of two, so their sum tells which the filter has kept. */
static guint64 kept_milliseconds(struct service *service)
{
    serve(service, "GET /books/{id}", MS(1));
    serve(service, "GET /books/{id}", MS(2));
    serve(service, "PUT /books/{id}", MS(4));
    serve(service, "GET /sales", MS(8));
    compute(service, "App:Background ()", MS(16));
    service_finish(service);
    guint64 ns = tally_total(service->profile->tallies[TOPIC_CPU]).of[MEASURE_NS];
    g_assert_cmpuint(service->profile->requests.total_ns, ==, ns);
    return ns / MS(1);
}

SCENARIO(a_route_is_chosen_whole)
{
    service->filter.route = (char[]){"get /Books/{id}"};
    g_assert_cmpuint(kept_milliseconds(service), ==, 3);
    g_assert_null(explain_unmatched_requests(service->profile));
}

SCENARIO(a_route_is_chosen_without_its_method)
{
    service->filter.route = (char[]){"/books/*"};
    g_assert_cmpuint(kept_milliseconds(service), ==, 7);
}

SCENARIO(routes_are_offered_if_none_matches)
{
    service->filter.route = (char[]){"/books/7"};
    g_assert_cmpuint(kept_milliseconds(service), ==, 0);
    g_autofree char *text = explain_unmatched_requests(service->profile);
    g_assert_cmpstr(text, ==,
                    "no route matches '/books/7'; choose from 'GET /books/{id}', "
                    "'PUT /books/{id}', 'GET /sales'");
}

SCENARIO(a_request_is_chosen_by_its_trace_id)
{
    choose_request(service, 2);
    g_assert_cmpuint(kept_milliseconds(service), ==, 2);
    g_assert_cmpuint(service->profile->requests.selected->len, ==, 1);
}

SCENARIO(a_chosen_request_is_drawn)
{
    choose_request(service, 1);
    begin_request(service, "GET /\033[2J");
    compute(service, "App:Handle ()", MS(6));
    call_server(service, CALL("Fetch"), MS(18));
    end_request(service);
    service_finish(service);
    g_autofree char *text = report_of(service, print_text_report);
    g_assert_nonnull(
        strstr(text, "Request 00000000000000070000000000000001: GET /\\x1b[2J took 24.0 ms"));
    g_assert_nonnull(strstr(text, "6.00 ms  18.0 ms  |      ##################|  span HTTP call to "
                                  "private.example:80 in App:Fetch"));
    g_assert_null(strchr(text, '\033'));

    g_autofree char *json = report_of(service, print_json_report);
    g_autoptr(JsonNode) root = json_from_string(json, NULL);
    g_autoptr(JsonNode) offsets =
        json_path_query("$.selected_requests[0].steps[*].offset_ns", root, NULL);
    g_autofree char *list = json_to_string(offsets, FALSE);
    g_assert_cmpstr(list, ==, "[6000000,6000000]");
}

SCENARIO(steps_nest_however_many_come_before)
{
    choose_request(service, 1);
    begin_request(service, "GET /many");
    guint64 outer = begin_span(service, "App:Handle ()", "Load", SPAN_INTERNAL, 0);
    for (int i = 0; i < 300; i++) {
        guint64 inner = begin_span(service, "App:Handle ()", "Query", SPAN_CLIENT, outer);
        await_for(service, CALL("Query"), SOCKET, MS(1));
        end_span(service, inner);
        await_for(service, CALL("Pause"), DELAY, MS(1));
    }
    end_span(service, outer);
    await_for(service, CALL("Pause"), DELAY, MS(1));
    end_request(service);
    service_finish(service);
    g_autoptr(GString) expected = g_string_new("span 0 0-600");
    for (int ms = 0; ms < 600; ms += 2)
        g_string_append_printf(expected, ", span 1 %d-%d, await 2 %d-%d, await 1 %d-%d", ms, ms + 1,
                               ms, ms + 1, ms + 1, ms + 2);
    g_string_append(expected, ", await 0 600-601");
    assert_waterfall(service->profile->requests.selected->pdata[0], expected->str);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/latencies/few", few_percentiles_are_exact);
    g_test_add_func("/latencies/many", many_percentiles_are_within_one_percent);
    ADD_SCENARIO(time_is_split);
    ADD_SCENARIO(parallel_work_leaves_nothing_unexplained);
    ADD_SCENARIO(a_waterfall_has_spans_awaits_and_waits);
    ADD_SCENARIO(streams_have_no_order);
    ADD_SCENARIO(slow_requests_are_told_from_typical_ones);
    ADD_SCENARIO(requests_are_not_typical_just_for_having_awaits);
    ADD_SCENARIO(parallel_spans_cover_their_time_once);
    ADD_SCENARIO(a_route_is_chosen_whole);
    ADD_SCENARIO(a_route_is_chosen_without_its_method);
    ADD_SCENARIO(routes_are_offered_if_none_matches);
    ADD_SCENARIO(a_request_is_chosen_by_its_trace_id);
    ADD_SCENARIO(a_chosen_request_is_drawn);
    ADD_SCENARIO(steps_nest_however_many_come_before);
    return g_test_run();
}
