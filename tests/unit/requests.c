/* Routes, waterfalls, the filters on requests and their findings, on a simulated service. */
#include "decoder/analyses/absence.h"
#include "decoder/analyses/slow_requests.h"
#include "decoder/outputs/json/report.h"
#include "decoder/outputs/text/report.h"
#include "format/schema.h"
#include "tests/unit/simulated_service.h"

#include <inttypes.h>
#include <json-glib/json-glib.h>
#include <malloc.h>
#include <string.h>

static const struct route_summary *finish_with_route(struct service *service)
{
    service_finish(service);
    g_assert_cmpuint(service->profile->requests.routes->len, >, 0);
    return service->profile->requests.routes->pdata[0];
}

static guint64 serve(struct service *service, const char *route, guint64 cpu_ns)
{
    guint64 id = begin_request(service, route);
    compute(service, "App:Handle ()", cpu_ns);
    end_request(service);
    return id;
}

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
    service->filter.request = (char[]){"chosen"};
    service->filter.trace_high = TRACE_HIGH;
    service->filter.trace = 2;
    g_assert_cmpuint(kept_milliseconds(service), ==, 2);
    g_assert_cmpuint(service->profile->requests.selected->len, ==, 1);
}

/* EXPECTED has "PROBLEM METHOD on ROUTE" for each finding, with commas between. */
static void assert_finds(struct service *service, const char *expected)
{
    service_finish(service);
    const GPtrArray *findings = service->profile->findings;
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        g_autofree char *method = spell_methods(service_stack(service, finding->method->name));
        g_string_append_printf(found, "%s%s %s on %s", i > 0 ? ", " : "", finding->problem, method,
                               finding->route ? finding->route->name : "none");
        g_assert_null(strstr(finding->text, "private.example"));
    }
    g_assert_cmpstr(found->str, ==, expected);
}

static const struct finding *first_finding(const struct service *service)
{
    return service->profile->findings->pdata[0];
}

SCENARIO(a_healthy_service_has_no_finding)
{
    static const char *const steps[] = {CALL("A"), CALL("B"), CALL("C"), CALL("D"), CALL("E"),
                                        CALL("F"), CALL("G"), CALL("H"), CALL("I")};
    for (int i = 0; i < 200; i++) {
        begin_request(service, "GET /book");
        call_server(service, CALL("Load"), MS(3));
        await_for(service, CALL("Log"), SEMAPHORE, MS(1) / 2);
        end_request(service);
        begin_request(service, "POST /order");
        for (gsize step = 0; step < G_N_ELEMENTS(steps); step++)
            call_server(service, steps[step], MS(step == 0 ? 8 : 1));
        end_request(service);
    }
    assert_finds(service, "");
}

SCENARIO(problems_rank_by_the_time_of_requests)
{
    for (int i = 0; i < 40; i++) {
        service->await_weight = i % 4 == 0 ? 4 : 0;
        begin_request(service, "GET /reviews");
        call_server(service, CALL("Fetch"), MS(30));
        end_request(service);
        begin_request(service, "GET /shipping/{id}");
        await_for(service, CALL("Quote"), SEMAPHORE, MS(90));
        await_for(service, CALL("Quote"), DELAY, MS(10));
        end_request(service);
        begin_request(service, "GET /basket");
        for (int item = 0; item < 25; item++)
            call_server(service, CALL("Count"), MS(2));
        end_request(service);
    }
    assert_finds(
        service,
        "request-queue Quote on GET /shipping/{id}, sequential-calls Count on GET /basket, "
        "slow-dependency Fetch on GET /reviews");
    const struct finding *queue = first_finding(service);
    g_assert_cmpfloat_with_epsilon(queue->gain, 0.5, 0.001);
    g_assert_nonnull(
        strstr(queue->text, "about 90% of the time of GET /shipping/{id}, 90.0 ms a request"));
    g_assert_cmpstr(
        queue->command, ==,
        "logprof report --section=awaits --route='GET /shipping/{id}' --program=App log");
}

SCENARIO(slow_calls_in_turn_are_one_finding)
{
    for (int i = 0; i < 5; i++) {
        begin_request(service, "GET /basket");
        for (int item = 0; item < 12; item++)
            call_server(service, CALL("Count"), MS(20));
        end_request(service);
    }
    assert_finds(service, "sequential-calls Count on GET /basket");
    g_assert_nonnull(strstr(first_finding(service)->text, "makes 12 calls"));
}

SCENARIO(calls_at_once_are_not_in_turn)
{
    for (int i = 0; i < 100; i++) {
        begin_request(service, "GET /basket");
        guint64 spans[20];
        for (gsize item = 0; item < G_N_ELEMENTS(spans); item++)
            spans[item] = begin_span(service, CALL("Count"), "HTTP call", SPAN_HTTP_CALL, 0);
        stay_suspended(service, MS(5));
        for (gsize item = 0; item < G_N_ELEMENTS(spans); item++)
            end_span(service, spans[item]);
        end_request(service);
    }
    assert_finds(service, "");
}

SCENARIO(a_socket_without_a_span_is_a_dependency)
{
    for (int i = 0; i < 20; i++) {
        begin_request(service, "GET /cache");
        await_for(service, CALL("Ask"), SOCKET, MS(40));
        end_request(service);
    }
    assert_finds(service, "slow-dependency Ask on GET /cache");
}

SCENARIO(a_pool_of_connections_is_a_queue)
{
    for (int i = 0; i < 20; i++) {
        begin_request(service, "GET /rates");
        guint64 span = begin_span(service, CALL("Ask"), "HTTP call", SPAN_HTTP_CALL, 0);
        await_for(service,
                  CALL("Ask") ";System.Threading.Tasks.TaskCompletionSourceWithCancellation`1/"
                              "<WaitWithCancellationAsync>d__1<T_REF>:MoveNext ()",
                  "System.Threading.Tasks.Task`1<T>", MS(40));
        await_for(service, CALL("Ask"), SOCKET, MS(5));
        end_span(service, span);
        end_request(service);
    }
    assert_finds(service, "request-queue Ask on GET /rates");
    g_assert_nonnull(strstr(first_finding(service)->text, "for the HTTP connection pool"));
}

SCENARIO(a_rare_queue_is_not_taken_for_the_whole_route)
{
    for (int i = 0; i < 100; i++) {
        begin_request(service, "GET /book");
        if (i == 0)
            await_for(service, CALL("Load"), SEMAPHORE, MS(50));
        service->now_ns += MS(10);
        end_request(service);
    }
    assert_finds(service, "");
}

SCENARIO(other_findings_get_the_route_that_has_most_of_them)
{
    static const char *const routes[] = {"GET /a", "GET /b", "GET /c"};
    for (int i = 0; i < 60; i++) {
        begin_request(service, routes[i % 3]);
        compute(service, "App:Shared ()", MS(10));
        if (i % 3 == 1)
            compute(service, "App:Search ()", MS(50));
        end_request(service);
    }
    assert_finds(service, "hot-method Search on GET /b, hot-method Shared on none");
}

typedef void report_printer(FILE *out, const struct profile *profile,
                            const struct report_view *view);

/* The caller frees the text. */
static char *report_of(const struct service *service, report_printer *print)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    print(out, service->profile,
          &(struct report_view){.topics = ALL_TOPICS, .rows = G_MAXUINT, .stacks = 2, .frames = 3});
    fclose(out);
    return text;
}

SCENARIO(a_chosen_request_is_drawn)
{
    service->filter.request = (char[]){"chosen"};
    service->filter.trace_high = TRACE_HIGH;
    service->filter.trace = 1;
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

static guint64 odd_number(GRand *dice)
{
    static const guint64 extremes[] = {G_MAXUINT64, G_MAXINT64, G_MAXUINT32, MS(1500)};
    gint32 draw = g_rand_int_range(dice, 0, 12);
    return draw < 4 ? extremes[draw] : (guint64)draw - 4;
}

/* Numbers repeat, times run backwards and amounts overflow, as they may in a damaged log. */
SCENARIO(nonsense_does_no_harm)
{
    static const guint codes[] = {EVENT_request,     EVENT_async_span_begin, EVENT_async_span_end,
                                  EVENT_await_begin, EVENT_await_end,        EVENT_sample};
    static const char *const frames[] = {"",           CALL("A"), RESUMED("A") ";" CALL("B"),
                                         RESUMED("B"), RESUMER,   DELAY,
                                         SEMAPHORE,    BOX,       SOCKET};
    GRand *dice = g_rand_new_with_seed(1);
    guint64 request_count = 0;
    for (int i = 0; i < 20000; i++) {
        struct event event = {.code = codes[g_rand_int_range(dice, 0, G_N_ELEMENTS(codes))],
                              .time_ns = odd_number(dice) / 2};
        const struct field_schema *fields = log_schema[event.code].fields;
        for (guint field = 0; fields[field].name; field++) {
            const struct stack *stack =
                service_stack(service, frames[g_rand_int_range(dice, 0, G_N_ELEMENTS(frames))]);
            const struct symbol *name =
                stack->method ? stack->method : service->profile->catalog->unknown;
            enum field_type type = fields[field].type;
            event.as.fields[field] =
                type == FIELD_STACK    ? (union field){.pointer = stack}
                : type == FIELD_CLASS  ? (union field){.pointer = name}
                : type == FIELD_THREAD ? (union field){.pointer = service->thread}
                : type == FIELD_TEXT   ? (union field){.pointer = "\xff"}
                                       : (union field){.number = odd_number(dice)};
            service->operation = (struct operation){odd_number(dice), name, 0, odd_number(dice)};
        }
        request_count += event.code == EVENT_request;
        service_send(service, event);
    }
    g_rand_free(dice);
    service_finish(service);
    g_assert_cmpuint(service->profile->requests.count, ==, request_count);
    g_autofree char *text = report_of(service, print_text_report);
    g_autofree char *json = report_of(service, print_json_report);
    g_assert_true(g_utf8_validate(text, -1, NULL) && g_utf8_validate(json, -1, NULL));
}

static void count_request(const struct request *request, gpointer count)
{
    *(guint64 *)count += request_step_count(request);
}

static gsize allocated_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* Each request leaves behind the end of an unknown span, and a span of an operation that never
 * ends. The first round fills every bounded table. Under a sanitizer, malloc tells no sizes. */
SCENARIO(memory_stays_flat)
{
    const char *emulator = g_getenv("EMULATOR");
    service_stack(service, "App:Handle ()");
    if (emulator && *emulator) {
        g_test_skip("it is slow, and does not depend on the CPU");
        return;
    }
    const guint64 round_length = 110000;
    guint64 steps_heard = 0;
    gsize sizes[2];
    service->profile->requests.listener = (struct request_sink){count_request, &steps_heard};
    for (int round = 0; round < 2; round++) {
        for (guint64 i = 0; i < round_length; i++) {
            begin_request(service, "GET /book");
            call_server(service, MACHINE("Load"), 50000 + i % 1000 * 100);
            end_request(service);
            end_span(service, ++service->last_id);
            begin_request(service, "GET /endless");
            begin_span(service, "App:Handle ()", "Forgotten", SPAN_INTERNAL, 0);
        }
        sizes[round] = allocated_bytes();
    }
    g_assert_cmpuint(sizes[1], <=, sizes[0] + 1000000);
    g_assert_cmpuint(finish_with_route(service)->latencies.count, ==, 2 * round_length);
    g_assert_cmpuint(steps_heard, ==, 4 * round_length);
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
    ADD_SCENARIO(a_healthy_service_has_no_finding);
    ADD_SCENARIO(problems_rank_by_the_time_of_requests);
    ADD_SCENARIO(slow_calls_in_turn_are_one_finding);
    ADD_SCENARIO(calls_at_once_are_not_in_turn);
    ADD_SCENARIO(a_socket_without_a_span_is_a_dependency);
    ADD_SCENARIO(a_pool_of_connections_is_a_queue);
    ADD_SCENARIO(a_rare_queue_is_not_taken_for_the_whole_route);
    ADD_SCENARIO(other_findings_get_the_route_that_has_most_of_them);
    ADD_SCENARIO(a_chosen_request_is_drawn);
    ADD_SCENARIO(nonsense_does_no_harm);
    ADD_SCENARIO(memory_stays_flat);
    return g_test_run();
}
