/* Logs of a simulated service that are damaged, or too large for all to be kept. */
#include "decoder/outputs/json/report.h"
#include "format/schema.h"
#include "tests/unit/simulated_service.h"

#include <malloc.h>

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
    ADD_SCENARIO(nonsense_does_no_harm);
    ADD_SCENARIO(memory_stays_flat);
    return g_test_run();
}
