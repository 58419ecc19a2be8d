/* Async call chains and the time in awaits, on a simulated service. */
#include "tests/unit/simulated_service.h"

#include <inttypes.h>

#define TASKS "System.Threading.Tasks."
#define SERVER "Microsoft.AspNetCore.Server.Kestrel.Http:Serve ()"

/* EXPECTED has "METHODS=MILLISECONDS" for each cell, with commas between. */
static void assert_cells(const struct service *service, enum topic_id topic, const char *expected)
{
    const GPtrArray *cells = service->profile->tallies[topic]->cells;
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < cells->len; i++) {
        const struct cell *cell = cells->pdata[i];
        g_autofree char *methods = spell_methods(cell->stack);
        g_string_append_printf(found, "%s%s=%" PRIu64, i > 0 ? ", " : "", methods,
                               cell->amounts.of[MEASURE_NS] / MS(1));
    }
    g_assert_cmpstr(found->str, ==, expected);
}

static void assert_awaits(struct service *service, const char *expected)
{
    service_finish(service);
    assert_cells(service, TOPIC_AWAITS, expected);
}

static void check_out(struct service *service)
{
    begin_request(service, "GET /checkout");
    guint64 inner =
        begin_await(service, SERVER ";" CALL("Checkout") ";" CALL("Reserve"), SEMAPHORE);
    guint64 outer = begin_await(service, SERVER ";" CALL("Checkout"), BOX);
    stay_suspended(service, MS(30));
    end_await(service, inner);
    compute(service, RESUMED("Reserve") ";App:Count ()", MS(2));
    await_for(service, RESUMED("Reserve"), DELAY, MS(10));
    end_await(service, outer);
    await_for(service, RESUMED("Reserve") ";" RESUMER ";" MACHINE("Checkout") ";" CALL("Pay"),
              SOCKET, MS(5));
    end_request(service);
}

SCENARIO(chains_outlast_their_threads)
{
    check_out(service);
    assert_awaits(
        service,
        "Checkout Reserve WaitAsync=30, Checkout Reserve Delay=10, Checkout Pay [socket]=5");
    g_assert_false(service->profile->awaits.is_sampled);
}

SCENARIO(samples_get_async_callers)
{
    check_out(service);
    service_finish(service);
    assert_cells(service, TOPIC_CPU, "Serve Checkout Checkout Reserve Reserve Count=2");
    g_assert_cmpuint(async_stacks_inferred_count(service->profile->async_stacks), ==, 0);
}

SCENARIO(unsampled_requests_get_the_usual_callers_of_their_route)
{
    check_out(service);
    service->await_weight = 0;
    check_out(service);
    begin_request(service, "GET /other");
    compute(service, RESUMED("Reserve"), MS(3));
    end_request(service);
    service_finish(service);
    assert_cells(service, TOPIC_CPU,
                 "Serve Checkout Checkout Reserve Reserve Count=4, Fire Reserve=3");
    g_assert_cmpuint(async_stacks_inferred_count(service->profile->async_stacks), ==, 1);
}

SCENARIO(callers_come_only_from_an_await_of_the_same_method)
{
    await_for(service, CALL("Outer") ";" CALL("First"), DELAY, MS(1));
    await_for(service, RESUMED("Second"), DELAY, MS(2));
    assert_awaits(service, "Outer First Delay=1, Second Delay=2");
}

SCENARIO(a_wrapper_has_time_only_without_awaits_beneath)
{
    guint64 child = begin_await(service, CALL("Both") ";" CALL("Child"), DELAY);
    await_for(service, CALL("Both"), TASKS "Task/WhenAllPromise`1<int>", MS(8));
    end_await(service, child);
    await_for(service, CALL("Timers"), TASKS "Task/WhenAllPromise", MS(4));
    assert_awaits(service, "Both Child Delay=8, Timers WhenAll=4");
}

SCENARIO(an_api_stands_for_its_insides)
{
    await_for(service,
              CALL("Enter") ";System.Threading.SemaphoreSlim:WaitAsync (int);"
                            "System.Threading.SemaphoreSlim/"
                            "<WaitUntilCountOrTimeoutAsync>d__31:MoveNext ()",
              TASKS "Task/CancellationPromise`1<bool>", MS(6));
    await_for(service, CALL("Custom"), "App.Awaiter", MS(2));
    await_for(service, CALL("Generic"), TASKS "Task`1<" DELAY ">", MS(1));
    assert_awaits(
        service,
        "Enter WaitAsync=6, Custom App.Awaiter=2, Generic [Task.Run or TaskCompletionSource]=1");
}

SCENARIO(channels_have_other_classes_in_each_version)
{
    await_for(service, CALL("Ten"), "System.Threading.Channels.BlockedReadAsyncOperation`1", MS(1));
    await_for(service, CALL("Ten"), "System.Threading.Channels.BlockedWriteAsyncOperation`1",
              MS(2));
    await_for(service, CALL("Eight"), "System.Threading.Channels.AsyncOperation`1", MS(3));
    await_for(service, CALL("Eight"), "System.Threading.Channels.VoidAsyncOperationWithData`1",
              MS(4));
    assert_awaits(service,
                  "Ten ReadAsync=1, Ten WriteAsync=2, Eight ReadAsync=3, Eight WriteAsync=4");
}

static void idle_beside_a_job(struct service *service)
{
    begin_await(
        service,
        CALL("Main") ";Microsoft.Extensions.Hosting.Host/<WaitForShutdownAsync>d__5:MoveNext ()",
        DELAY);
    begin_await(service, SERVER, SOCKET);
    begin_await(service, CALL("Job"), SEMAPHORE);
    service->now_ns += MS(500);
}

SCENARIO(open_awaits_count_to_the_end_unless_idle)
{
    idle_beside_a_job(service);
    assert_awaits(service, "Job WaitAsync=500");
    g_assert_cmpuint(service->profile->awaits.idle_ns, ==, MS(1000));
}

SCENARIO(idle_awaits_can_be_kept)
{
    service->filter.keeps_idle = TRUE;
    idle_beside_a_job(service);
    assert_awaits(service,
                  "Main WaitForShutdownAsync Delay=500, Serve [socket]=500, Job WaitAsync=500");
}

/* The first has the weight 4, although it turns out to stand for ten. */
static void nap_ten_times(struct service *service)
{
    for (int i = 0; i < 10; i++) {
        service->await_weight = i == 0 ? 4 : 0;
        begin_request(service, "GET /nap");
        await_for(service, CALL("Nap"), DELAY, MS(10));
        end_request(service);
    }
}

SCENARIO(weights_follow_the_count_of_requests)
{
    nap_ten_times(service);
    begin_request(service, "GET /nap");
    compute(service, "App:Cached ()", MS(50));
    end_request(service);
    assert_awaits(service, "Nap Delay=100");
    g_assert_cmpuint(tally_total(service->profile->tallies[TOPIC_AWAITS]).of[MEASURE_COUNT], ==,
                     10);
    g_assert_true(profile_is_estimated(service->profile, &topics[TOPIC_AWAITS]));
}

SCENARIO(one_request_has_no_weight)
{
    choose_request(service, 1);
    nap_ten_times(service);
    assert_awaits(service, "Nap Delay=10");
    g_assert_false(profile_is_estimated(service->profile, &topics[TOPIC_AWAITS]));
}

SCENARIO(awaits_outside_requests_keep_their_weights)
{
    service->await_weight = 8;
    await_for(service, CALL("Job"), DELAY, MS(10));
    assert_awaits(service, "Job Delay=80");
}

SCENARIO(a_time_range_cuts_awaits)
{
    service->filter.from_ns = MS(21);
    await_for(service, CALL("Job"), DELAY, MS(50));
    assert_awaits(service, "Job Delay=30");
}

/* Beneath Task.Result a thread is blocked, so the request has no time in which it only awaits. */
SCENARIO(one_request_that_blocks_on_its_await_has_no_weight)
{
    choose_request(service, 1);
    service->await_weight = 8;
    begin_request(service, "GET /nap");
    await_for(service, CALL("Nap"), DELAY, MS(10));
    service->await_ns = 0;
    end_request(service);
    assert_awaits(service, "Nap Delay=10");
}

SCENARIO(requests_of_one_trace_do_not_stand_for_each_other)
{
    choose_request(service, 1);
    for (int i = 0; i < 2; i++) {
        service->await_weight = i == 0 ? 4 : 0;
        begin_request(service, "GET /nap");
        service->operation.trace = 1;
        await_for(service, CALL("Nap"), DELAY, i == 0 ? MS(10) : MS(70));
        end_request(service);
    }
    assert_awaits(service, "Nap Delay=10");
}

SCENARIO(a_class_does_not_hide_methods_whose_names_begin_like_it)
{
    await_for(service, CALL("Main") ";App.Turnstile/<Enter>d__1:MoveNext ()", "App.Turn", MS(3));
    assert_awaits(service, "Main Enter App.Turn=3");
}

/* The end of the first await is lost. It is known to have lasted until the second had ended. */
SCENARIO(an_await_does_not_outlast_a_gap)
{
    begin_await(service, CALL("Lost"), DELAY);
    await_for(service, CALL("Before"), DELAY, MS(5));
    service->now_ns += MS(100);
    service_send(service, (struct event){.code = EVENT_GAP});
    await_for(service, CALL("After"), DELAY, MS(900));
    assert_awaits(service, "Before Delay=5, Lost Delay=5, After Delay=900");
}

SCENARIO(a_gap_in_another_stream_ends_no_await)
{
    begin_await(service, CALL("Job"), DELAY);
    service->now_ns += MS(100);
    service->thread = recording_thread(service->recording, service->profile->catalog, 2, 0);
    service_send(service, (struct event){.code = EVENT_GAP});
    service->now_ns += MS(100);
    assert_awaits(service, "Job Delay=200");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_SCENARIO(chains_outlast_their_threads);
    ADD_SCENARIO(samples_get_async_callers);
    ADD_SCENARIO(unsampled_requests_get_the_usual_callers_of_their_route);
    ADD_SCENARIO(callers_come_only_from_an_await_of_the_same_method);
    ADD_SCENARIO(a_wrapper_has_time_only_without_awaits_beneath);
    ADD_SCENARIO(an_api_stands_for_its_insides);
    ADD_SCENARIO(channels_have_other_classes_in_each_version);
    ADD_SCENARIO(open_awaits_count_to_the_end_unless_idle);
    ADD_SCENARIO(idle_awaits_can_be_kept);
    ADD_SCENARIO(weights_follow_the_count_of_requests);
    ADD_SCENARIO(one_request_has_no_weight);
    ADD_SCENARIO(awaits_outside_requests_keep_their_weights);
    ADD_SCENARIO(a_time_range_cuts_awaits);
    ADD_SCENARIO(one_request_that_blocks_on_its_await_has_no_weight);
    ADD_SCENARIO(requests_of_one_trace_do_not_stand_for_each_other);
    ADD_SCENARIO(a_class_does_not_hide_methods_whose_names_begin_like_it);
    ADD_SCENARIO(an_await_does_not_outlast_a_gap);
    ADD_SCENARIO(a_gap_in_another_stream_ends_no_await);
    return g_test_run();
}
