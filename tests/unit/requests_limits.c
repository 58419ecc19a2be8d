/* Logs of a simulated service that are damaged, or too large for all to be kept. */
#include "decoder/analyses/route_details.h"
#include "decoder/outputs/export/chrome.h"
#include "decoder/outputs/json/report.h"
#include "format/schema.h"
#include "tests/unit/simulated_service.h"

#include <json-glib/json-glib.h>
#include <malloc.h>
#include <string.h>

static guint64 odd_number(GRand *dice)
{
    static const guint64 extremes[] = {G_MAXUINT64, G_MAXINT64, G_MAXUINT32, MS(1500)};
    gint32 draw = g_rand_int_range(dice, 0, 12);
    return draw < 4 ? extremes[draw] : (guint64)draw - 4;
}

/* Numbers repeat, times run backwards and amounts overflow, as they may in a damaged log. */
static void send_nonsense(struct service *service)
{
    static const guint codes[] = {EVENT_request,     EVENT_async_span_begin, EVENT_async_span_end,
                                  EVENT_await_begin, EVENT_await_end,        EVENT_sample,
                                  EVENT_lock_wait,   EVENT_lock_end,         EVENT_lock_holder,
                                  EVENT_wait_begin,  EVENT_wait_end,         EVENT_thread_pool};
    static const char *const frames[] = {"",           CALL("A"), RESUMED("A") ";" CALL("B"),
                                         RESUMED("B"), RESUMER,   DELAY,
                                         SEMAPHORE,    BOX,       SOCKET};
    GRand *dice = g_rand_new_with_seed(1);
    guint64 request_count = 0;
    for (int i = 0; i < 40000; i++) {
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
}

SCENARIO(nonsense_does_no_harm)
{
    send_nonsense(service);
    g_autofree char *text = report_of(service, print_text_report);
    g_autofree char *json = report_of(service, print_json_report);
    g_assert_true(g_utf8_validate(text, -1, NULL) && g_utf8_validate(json, -1, NULL));
}

SCENARIO(nonsense_makes_a_valid_trace)
{
    g_autofree char *trace = NULL;
    size_t size;
    FILE *out = open_memstream(&trace, &size);
    struct export export = {
        .with_arguments = TRUE, .granularity_ns = FIELD_ABSENT, .messages = stderr};
    service_stack(service, "");
    prepare_chrome(service->profile, &export);
    send_nonsense(service);
    write_chrome(out, service->profile, &export);
    export.free_state(export.state);
    fclose(out);
    g_autoptr(JsonNode) root = json_from_string(trace, NULL);
    g_assert_nonnull(root);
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
 * ends. The first round fills every bounded table. Some of those empty in turns, so the peaks are
 * compared. Under a sanitizer, malloc tells no sizes. */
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
    gsize peaks[2] = {0};
    service->profile->requests.listener = (struct request_sink){count_request, &steps_heard};
    for (int round = 0; round < 2; round++) {
        for (guint64 i = 0; i < round_length; i++) {
            begin_request(service, "GET /book");
            call_server(service, MACHINE("Load"), 50000 + i % 1000 * 100);
            end_request(service);
            end_span(service, ++service->last_id);
            begin_request(service, "GET /endless");
            begin_span(service, "App:Handle ()", "Forgotten", SPAN_INTERNAL, 0);
            gsize size = i % 1000 == 0 ? allocated_bytes() : 0;
            peaks[round] = MAX(peaks[round], size);
        }
    }
    g_assert_cmpuint(peaks[1], <=, peaks[0] + 500000);
    g_assert_cmpuint(finish_with_route(service)->latencies.count, ==, 2 * round_length);
    g_assert_cmpuint(steps_heard, ==, 4 * round_length);
}

/* The one request has spent 12 s in two methods, and SHARE of that in App:Index. */
static void assert_share_of_index(struct service *service, double share, double tolerance)
{
    const struct route_summary *route = finish_with_route(service);
    struct group_query all = {.count = 1, .keys = BY_METHOD};
    g_autoptr(GPtrArray) methods =
        route_details_group(route->details, all, service->profile->catalog).activities;
    g_assert_cmpuint(methods->len, ==, 2);
    const struct route_activity *first = methods->pdata[0];
    const struct route_activity *second = methods->pdata[1];
    const struct route_activity *index = strstr(first->method->name, "Index") ? first : second;
    g_assert_cmpfloat_with_epsilon(index->sums.ns / 12e9, share, tolerance);
    g_assert_cmpfloat(first->sums.ns + second->sums.ns, ==, 12e9);
}

SCENARIO(a_long_request_keeps_its_late_samples)
{
    begin_request(service, "import");
    for (int i = 0; i < 12000; i++)
        compute(service, i < 3000 ? "App:Read ()" : "App:Index ()", MS(1));
    end_request(service);
    assert_share_of_index(service, 0.75, 0.001);
}

/* The tolerance is four standard errors of 1,000 samples. */
SCENARIO(a_long_request_keeps_samples_that_take_turns)
{
    begin_request(service, "import");
    for (int i = 0; i < 12000; i++)
        compute(service, i % 2 ? "App:Read ()" : "App:Index ()", MS(1));
    end_request(service);
    assert_share_of_index(service, 0.5, 0.064);
}

static void assert_report_says(const struct service *service, const char *part)
{
    g_autofree char *text = report_of(service, print_text_report);
    g_assert_nonnull(strstr(text, part));
}

SCENARIO(steps_that_make_room_for_other_requests_are_counted)
{
    begin_request(service, "GET /quiet");
    struct operation quiet = service->operation;
    for (int i = 0; i < 3; i++)
        end_span(service, begin_span(service, "App:Handle ()", "Early", SPAN_INTERNAL, 0));
    for (int i = 0; i < 25000; i++) {
        begin_request(service, "GET /endless");
        begin_span(service, "App:Handle ()", "Forgotten", SPAN_INTERNAL, 0);
    }
    service->operation = quiet;
    end_span(service, begin_span(service, "App:Handle ()", "Late", SPAN_INTERNAL, 0));
    end_request(service);
    const struct request *request = finish_with_route(service)->slowest->pdata[0];
    g_assert_cmpuint(request_step_count(request), ==, 1);
    g_assert_cmpuint(request->omitted_steps, ==, 3);
    assert_report_says(service, "details lack 3\n");
}

SCENARIO(stacks_that_find_no_room_are_noted)
{
    begin_request(service, "GET /varied");
    service->profile->requests.room = 1;
    compute(service, "App:First ()", MS(1));
    compute(service, "App:Second ()", MS(1));
    end_request(service);
    service_finish(service);
    assert_report_says(service, "too many distinct stacks");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_SCENARIO(nonsense_does_no_harm);
    ADD_SCENARIO(nonsense_makes_a_valid_trace);
    ADD_SCENARIO(memory_stays_flat);
    ADD_SCENARIO(a_long_request_keeps_its_late_samples);
    ADD_SCENARIO(a_long_request_keeps_samples_that_take_turns);
    ADD_SCENARIO(steps_that_make_room_for_other_requests_are_counted);
    ADD_SCENARIO(stacks_that_find_no_room_are_noted);
    return g_test_run();
}
