/* The findings on what requests wait for, on a simulated service. */
#include "tests/unit/simulated_service.h"

#include <string.h>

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
    g_assert_nonnull(strstr(first_finding(service)->command, "--section=awaits --by-self"));
}

SCENARIO(what_a_request_only_starts_is_not_its_problem)
{
    for (int i = 0; i < 40; i++) {
        begin_request(service, "POST /order");
        guint64 audit = begin_await(service, CALL("Audit"), SEMAPHORE);
        guint64 notice = begin_span(service, CALL("Notify"), "HTTP call", SPAN_HTTP_CALL, 0);
        await_for(service, CALL("Store"), DELAY, MS(20));
        end_request(service);
        service->now_ns += MS(100);
        end_await(service, audit);
        end_span(service, notice);
    }
    assert_finds(service, "");
}

SCENARIO(a_call_that_a_request_gives_up_on_is_its_problem)
{
    for (int i = 0; i < 40; i++) {
        begin_request(service, "GET /rates");
        guint64 call = begin_span(service, CALL("Ask"), "HTTP call", SPAN_HTTP_CALL, 0);
        stay_suspended(service, MS(20));
        service->status = 504;
        end_request(service);
        service->now_ns += MS(100);
        end_span(service, call);
    }
    assert_finds(service, "slow-dependency Ask on GET /rates");
}

SCENARIO(work_on_the_rows_of_a_query_is_no_slow_server)
{
    for (int i = 0; i < 20; i++) {
        begin_request(service, "GET /report");
        guint64 query = begin_span(service, CALL("Load"), "postgresql", SPAN_CLIENT, 0);
        await_for(service, CALL("Load"), SOCKET, MS(1));
        compute(service, "App:Crunch ()", MS(100));
        end_span(service, query);
        end_request(service);
    }
    assert_finds(service, "hot-method Crunch on GET /report");
}

SCENARIO(open_connections_do_not_shrink_a_problem)
{
    begin_request(service, "GET /socket");
    stay_suspended(service, MS(5000));
    service->status = 101;
    end_request(service);
    begin_request(service, "GET /events");
    stay_suspended(service, MS(60000));
    end_request(service);
    for (int i = 0; i < 20; i++) {
        begin_request(service, "GET /quote");
        await_for(service, CALL("Quote"), SEMAPHORE, MS(80));
        await_for(service, CALL("Quote"), DELAY, MS(20));
        end_request(service);
    }
    assert_finds(service, "request-queue Quote on GET /quote");
    g_assert_cmpfloat_with_epsilon(first_finding(service)->gain, 0.8, 0.001);
}

SCENARIO(a_span_around_each_call_adds_no_finding)
{
    for (int i = 0; i < 10; i++) {
        begin_request(service, "GET /basket");
        for (int item = 0; item < 12; item++) {
            guint64 around = begin_span(service, CALL("Count"), "gRPC", SPAN_CLIENT, 0);
            call_server(service, CALL("Count"), MS(5));
            end_span(service, around);
        }
        end_request(service);
    }
    assert_finds(service, "sequential-calls Count on GET /basket");
}

/* The method is precompiled at first, and then compiled with lines. */
SCENARIO(a_method_without_lines_joins_its_only_known_line)
{
    for (int i = 0; i < 20; i++) {
        service->line = i < 10 ? 0 : 17;
        begin_request(service, "GET /quote");
        await_for(service, CALL("Quote"), SEMAPHORE, MS(80));
        await_for(service, CALL("Quote"), DELAY, MS(20));
        end_request(service);
    }
    assert_finds(service, "request-queue Quote on GET /quote");
    g_assert_nonnull(strstr(first_finding(service)->text,
                            "(App.cs:17) queues in SemaphoreSlim:WaitAsync for 80%"));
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

SCENARIO(work_before_routing_is_on_no_route)
{
    const struct stack *stack =
        service_stack(service, "App:Authorize ();System.Threading.Tasks.Task:Wait ()");
    for (int i = 0; i < 10; i++) {
        begin_request(service, ROUTE_NOT_YET_KNOWN);
        service_send(service, (struct event){EVENT_wait_begin, .as.wait_begin.stack = stack});
        service->now_ns += MS(100);
        service_send(service, (struct event){.code = EVENT_wait_end});
    }
    assert_finds(service, "sync-over-async Authorize on none");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_SCENARIO(a_healthy_service_has_no_finding);
    ADD_SCENARIO(problems_rank_by_the_time_of_requests);
    ADD_SCENARIO(slow_calls_in_turn_are_one_finding);
    ADD_SCENARIO(calls_at_once_are_not_in_turn);
    ADD_SCENARIO(a_socket_without_a_span_is_a_dependency);
    ADD_SCENARIO(a_pool_of_connections_is_a_queue);
    ADD_SCENARIO(what_a_request_only_starts_is_not_its_problem);
    ADD_SCENARIO(a_call_that_a_request_gives_up_on_is_its_problem);
    ADD_SCENARIO(work_on_the_rows_of_a_query_is_no_slow_server);
    ADD_SCENARIO(open_connections_do_not_shrink_a_problem);
    ADD_SCENARIO(a_span_around_each_call_adds_no_finding);
    ADD_SCENARIO(a_method_without_lines_joins_its_only_known_line);
    ADD_SCENARIO(a_rare_queue_is_not_taken_for_the_whole_route);
    ADD_SCENARIO(other_findings_get_the_route_that_has_most_of_them);
    ADD_SCENARIO(work_before_routing_is_on_no_route);
    return g_test_run();
}
