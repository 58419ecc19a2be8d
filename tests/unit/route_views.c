/* How `diff` tells a route's changes from noise, which requests a trace keeps, and what stays
 * private. The requests are simulated from seeded random numbers. */
#include "decoder/analyses/request_slices.h"
#include "decoder/analyses/route_comparison.h"
#include "decoder/outputs/export/chrome.h"
#include "decoder/page/request_data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAIRS = 100,
    MS = 1000000
};

struct run {
    struct filter filter;
    struct profile *profile;
    struct recording *recording;
    struct route_spreads *spreads;
    const char *route;
    guint64 count;
};

struct load {
    guint count;
    double slowdown;
    gboolean has_moods; /* the machine's speed changes by up to 30% every 200 requests */
};

static void start(struct run *run)
{
    *run = (struct run){.filter = FILTER_NONE, .route = "GET /"};
    run->profile = profile_new(&run->filter);
    run->recording = recording_new(run->profile->catalog, "simulated");
}

static void send(struct run *run, struct event event)
{
    struct event_sink sink = profile_sink(run->profile);
    event.time_ns = run->recording->duration_ns;
    event.thread = recording_thread(run->recording, run->profile->catalog, 1, 0);
    event.recording = run->recording;
    sink.take(&event, sink.data);
}

static void serve(struct run *run, guint64 ns)
{
    struct catalog *catalog = run->profile->catalog;
    run->count++;
    run->recording->duration_ns += ns;
    send(run, (struct event){EVENT_request,
                             .as.request = {.operation = run->count,
                                            .route = catalog_symbol(catalog, run->route, ""),
                                            .duration_ns = ns,
                                            .cpu_ns = ns / 4,
                                            .await_ns = ns - ns / 4,
                                            .allocated = 1000}});
}

static void finish(struct run *run)
{
    profile_add_recording(run->profile, run->recording);
    profile_finish(run->profile);
}

/* A request takes 5 ms, and an exponential time with a mean of 5 ms more. */
static struct route_side simulate(struct run *run, struct load load, GRand *random)
{
    start(run);
    run->spreads = route_spreads_new(&run->profile->requests);
    double mood = 1;
    for (guint i = 0; i < load.count; i++) {
        if (load.has_moods && i % 200 == 0)
            mood = g_rand_double_range(random, 0.7, 1.3);
        serve(run, (guint64)(5 * MS * (1 - log1p(-g_rand_double(random))) * load.slowdown * mood));
    }
    finish(run);
    return (struct route_side){&run->profile->requests, run->spreads};
}

/* In how many pairs of runs the figure with that key changes beyond noise. */
static guint count_changes(struct load before, struct load after, const char *key)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(19);
    guint changes = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        struct run runs[2];
        struct route_side first = simulate(&runs[0], before, random);
        g_autoptr(GArray) routes = compare_routes(first, simulate(&runs[1], after, random));
        const struct route_change *route = &g_array_index(routes, struct route_change, 0);
        for (const struct figure_change *figure = route->figures;
             figure < route->figures + route->figure_count; figure++)
            changes += g_str_equal(figure->json_key, key) && change_amount(figure->change) != 0 &&
                       !change_is_noise(figure->change);
        for (int i = 0; i < 2; i++) {
            profile_free(runs[i].profile);
            route_spreads_free(runs[i].spreads);
        }
    }
    g_test_message("%s, %u and %u requests: %u of %u", key, before.count, after.count, changes,
                   PAIRS);
    return changes;
}

static const char *const times[] = {"p50_ns", "p99_ns", "cpu_ns"};

static void more_load_is_no_change(void)
{
    static const guint counts[] = {1, 3, 20, 400};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        for (gsize j = 0; j < G_N_ELEMENTS(times); j++)
            g_assert_cmpuint(count_changes((struct load){counts[i], 1, FALSE},
                                           (struct load){3 * counts[i], 1, FALSE}, times[j]),
                             <=, 2);
}

static void a_moody_machine_is_no_change(void)
{
    struct load load = {2000, 1, TRUE};
    g_assert_cmpuint(count_changes(load, load, "p50_ns"), <=, 5);
    g_assert_cmpuint(count_changes(load, load, "cpu_ns"), <=, 5);
}

static void a_slowdown_is_seen(void)
{
    struct load before = {1100, 1, FALSE};
    g_assert_cmpuint(count_changes(before, (struct load){1100, 1.2, FALSE}, "p50_ns"), >=, 95);
    g_assert_cmpuint(count_changes(before, (struct load){1100, 1.2, FALSE}, "cpu_ns"), >=, 95);
    /* The 99th percentile rests on one request in a hundred. */
    before.count = 3000;
    g_assert_cmpuint(count_changes(before, (struct load){3000, 1.5, FALSE}, "p99_ns"), >=, 90);
}

static void routes_beyond_the_limit_are_compared_together(void)
{
    struct run run;
    start(&run);
    struct route_side side = {&run.profile->requests, route_spreads_new(&run.profile->requests)};
    for (guint i = 0; i < 20000; i++) {
        g_autofree char *route = g_strdup_printf("GET /%u", i);
        run.route = route;
        serve(&run, MS);
    }
    finish(&run);
    g_autoptr(GArray) routes = compare_routes(side, side);
    g_assert_cmpuint(routes->len, <, 20000);
    guint64 count = 0;
    for (guint i = 0; i < routes->len; i++)
        count += g_array_index(routes, struct route_change, i).counts[1];
    g_assert_cmpuint(count, ==, 20000);
    profile_free(run.profile);
    route_spreads_free((struct route_spreads *)side.spreads);
}

/* 7,919 is a prime, so each duration from 1 to 100,000 ns comes once. */
static void a_trace_keeps_the_longest(void)
{
    struct run run;
    struct request_slices slices;
    start(&run);
    request_slices_init(&slices, &run.profile->requests, FIELD_ABSENT);
    for (guint64 i = 0; i < 100000; i++) {
        serve(&run, i * 7919 % 100000 + 1);
        g_assert_cmpuint(slices.requests->len, <=, 60000);
    }
    finish(&run);
    request_slices_finish(&slices);
    g_assert_cmpuint(slices.requests->len, ==, 30000);
    g_assert_cmpuint(slices.dropped_requests, ==, 70000);
    g_assert_cmpuint(slices.shortest_ns, ==, 70001);
    request_slices_clear(&slices);
    profile_free(run.profile);
}

/* Of 200 requests, only the slowest makes a call, so that it is also what that one did more of. */
static void serve_with_a_call(struct run *run, const char *peer)
{
    struct catalog *catalog = run->profile->catalog;
    while (run->count < 199)
        serve(run, MS);
    send(run, (struct event){EVENT_async_span_begin,
                             .operation = {200, catalog_symbol(catalog, run->route, "")},
                             .as.async_span_begin = {.class = catalog_symbol(catalog, "call", ""),
                                                     .stack = catalog->root,
                                                     .span = 1,
                                                     .kind = SPAN_HTTP_CALL,
                                                     .peer = peer}});
    run->recording->duration_ns += 50 * (guint64)MS;
    send(run, (struct event){EVENT_async_span_end, .as.async_span_end = {1, 200}});
    run->recording->duration_ns -= 50 * (guint64)MS;
    serve(run, 60 * (guint64)MS);
    finish(run);
}

static char *page_data_of(const struct profile *profile, gboolean with_peers)
{
    g_autoptr(Processes) processes = place_processes(profile->recordings);
    g_autoptr(GHashTable) symbol_numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(JsonObject) object = json_object_new();
    add_request_data(object, profile, processes, symbol_numbers, with_peers);
    g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), object);
    return json_to_string(node, FALSE);
}

static void the_page_counts_the_routes_that_it_leaves_out(void)
{
    struct run run;
    start(&run);
    for (int i = 0; i < 1200; i++) {
        g_autofree char *route = g_strdup_printf("GET /%d", i % 1100);
        run.route = route;
        serve(&run, MS);
    }
    finish(&run);
    g_autofree char *page = page_data_of(run.profile, FALSE);
    g_assert_nonnull(strstr(page, "\"request_count\":1200,\"route_count\":1100,"));
    profile_free(run.profile);
}

/* Ends RUN. The caller frees the text. */
static char *take_trace(struct run *run, const struct export *export)
{
    char *trace;
    size_t size;
    FILE *out = open_memstream(&trace, &size);
    write_chrome(out, run->profile, export);
    fclose(out);
    export->free_state(export->state);
    profile_free(run->profile);
    return trace;
}

static void a_trace_tells_of_the_spans_that_it_drops(void)
{
    struct run run;
    struct export export = {.granularity_ns = 55 * (guint64)MS, .messages = stderr};
    start(&run);
    prepare_chrome(run.profile, &export);
    serve_with_a_call(&run, "");
    g_autofree char *trace = take_trace(&run, &export);
    g_assert_null(strstr(trace, "\"call\""));
    g_assert_nonnull(strstr(trace, "dropped 1 span shorter than 55.0 ms"));
}

static void peers_are_private(void)
{
    for (gboolean is_asked = FALSE; is_asked <= TRUE; is_asked++) {
        struct run run;
        struct export export = {
            .with_arguments = is_asked, .granularity_ns = FIELD_ABSENT, .messages = stderr};
        start(&run);
        prepare_chrome(run.profile, &export);
        serve_with_a_call(&run, "vault.invalid:443");
        g_autofree char *page = page_data_of(run.profile, is_asked);
        g_assert_nonnull(strstr(page, "span call"));
        g_assert_cmpint(strstr(page, "vault") != NULL, ==, is_asked);

        g_autofree char *trace = take_trace(&run, &export);
        g_assert_nonnull(strstr(trace, "\"call\""));
        g_assert_cmpint(strstr(trace, "vault") != NULL, ==, is_asked);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/routes/more_load_is_no_change", more_load_is_no_change);
    g_test_add_func("/routes/a_moody_machine_is_no_change", a_moody_machine_is_no_change);
    g_test_add_func("/routes/a_slowdown_is_seen", a_slowdown_is_seen);
    g_test_add_func("/routes/beyond_the_limit", routes_beyond_the_limit_are_compared_together);
    g_test_add_func("/routes/a_trace_keeps_the_longest", a_trace_keeps_the_longest);
    g_test_add_func("/routes/peers_are_private", peers_are_private);
    g_test_add_func("/routes/all_are_counted", the_page_counts_the_routes_that_it_leaves_out);
    g_test_add_func("/routes/dropped_spans", a_trace_tells_of_the_spans_that_it_drops);
    return g_test_run();
}
