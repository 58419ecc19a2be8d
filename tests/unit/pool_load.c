/* The thread pool's load and its finding, from simulated readings. */
#include "decoder/findings/findings.h"

#include <string.h>

#define MS(count) ((guint64)(count)*1000000)

/* It lasts for ten seconds, and its program is the assembly App. */
struct run {
    struct filter filter;
    struct profile *profile;
    struct recording *recording;
};

static void start(struct run *run, gconstpointer data G_GNUC_UNUSED)
{
    static char program[] = "App";
    run->filter = FILTER_NONE;
    run->filter.program = program;
    run->profile = profile_new(&run->filter);
    run->recording = recording_new(run->profile->catalog, "simulated");
    run->recording->duration_ns = MS(10000);
}

static void end(struct run *run, gconstpointer data G_GNUC_UNUSED)
{
    profile_free(run->profile);
}

static void send(struct run *run, guint64 thread_id, struct event event)
{
    struct event_sink sink = profile_sink(run->profile);
    event.thread = recording_thread(run->recording, run->profile->catalog, thread_id, 0);
    event.recording = run->recording;
    sink.take(&event, sink.data);
}

/* The pool has eight threads. */
static void read_pool(struct run *run, guint64 ms, guint64 busy, guint64 blocked, guint64 queued)
{
    send(run, 0,
         (struct event){EVENT_thread_pool, MS(ms), .as.thread_pool = {8, busy, blocked, queued}});
}

/* Two waits are too few to be a convoy. */
static void block(struct run *run, guint64 thread_id, const char *outer, const char *method,
                  guint ms)
{
    struct catalog *catalog = run->profile->catalog;
    const struct stack *stack = catalog_stack(
        catalog, catalog_stack(catalog, catalog->root, catalog_symbol(catalog, outer, "Library")),
        catalog_symbol(catalog, method, "App"));
    send(run, thread_id,
         (struct event){EVENT_lock_wait, .as.lock_wait = {catalog->unknown, stack}});
    send(run, thread_id, (struct event){EVENT_lock_end, MS(ms), .as.lock_end.acquired = 1});
}

static const struct process_pool *finish(struct run *run)
{
    profile_add_recording(run->profile, run->recording);
    profile_finish(run->profile);
    find_problems(run->profile, (char *[]){NULL}, &(struct search_paths){0});
    g_assert_cmpuint(run->profile->pool_load.processes->len, ==, 1);
    return &g_array_index(run->profile->pool_load.processes, struct process_pool, 0);
}

static void assert_stretch(const struct process_pool *pool, guint index, guint from_ms, guint to_ms)
{
    const struct starvation *stretch = &g_array_index(pool->starvations, struct starvation, index);
    g_assert_cmpuint(stretch->start_ns, ==, MS(from_ms));
    g_assert_cmpuint(stretch->end_ns, ==, MS(to_ms));
}

#define SCENARIO(name) static void name(struct run *run, gconstpointer data G_GNUC_UNUSED)

SCENARIO(stretches)
{
    read_pool(run, 0, 0, 0, 0);
    read_pool(run, 1000, 8, 8, 10);
    read_pool(run, 1500, 8, 2, 10);
    read_pool(run, 1600, 8, 5, 30);
    read_pool(run, 2000, 0, 0, 0);
    read_pool(run, 4000, 8, 8, 99);
    read_pool(run, 4100, 0, 0, 0);
    read_pool(run, 7000, 8, 8, 20);
    const struct process_pool *pool = finish(run);
    g_assert_cmpuint(pool->starvation_count, ==, 2);
    assert_stretch(pool, 0, 7000, 10000);
    assert_stretch(pool, 1, 1000, 2000);
    g_assert_cmpuint(pool->starved_ns, ==, MS(4000));
    g_assert_cmpuint(pool->starved_peak.of[GAUGE_QUEUED], ==, 30);
    g_assert_cmpuint(pool->peak.of[GAUGE_QUEUED], ==, 99);
    g_assert_cmpfloat_with_epsilon(pool_mean(pool, GAUGE_BUSY), 8 * 0.41, 1e-9);
}

SCENARIO(no_starvation)
{
    read_pool(run, 0, 8, 0, 500);
    read_pool(run, 3000, 8, 4, 500);
    read_pool(run, 6000, 8, 8, 0);
    g_assert_cmpuint(finish(run)->starved_ns, ==, 0);
    g_assert_cmpuint(run->profile->findings->len, ==, 0);
}

SCENARIO(blocked_threads_are_not_told)
{
    read_pool(run, 0, 8, FIELD_ABSENT, 500);
    const struct process_pool *pool = finish(run);
    g_assert_false(pool_tells_starvation(pool));
    g_assert_cmpuint(pool->starved_ns, ==, 0);
}

SCENARIO(within_a_time_range)
{
    run->filter.from_ns = MS(3000);
    run->filter.to_ns = MS(6000);
    read_pool(run, 0, 8, 8, 70);
    read_pool(run, 1000, 8, 8, 10);
    read_pool(run, 4000, 1, 0, 0);
    read_pool(run, 7000, 8, 8, 90);
    const struct process_pool *pool = finish(run);
    g_assert_cmpuint(pool->starvation_count, ==, 1);
    assert_stretch(pool, 0, 3000, 4000);
    g_assert_cmpuint(pool->covered_ns, ==, MS(3000));
    g_assert_cmpuint(pool->peak.of[GAUGE_QUEUED], ==, 10);
}

SCENARIO(a_day_takes_little_memory)
{
    const guint seconds = 86400;
    run->recording->duration_ns = MS(1000) * seconds;
    for (guint64 second = 0; second < seconds; second++) {
        read_pool(run, 1000 * second, 8, 8, second == 50000 ? 777 : 1);
        read_pool(run, 1000 * second + (second == 60000 ? 600 : 300), 0, 0, 0);
    }
    const struct process_pool *pool = finish(run);
    g_assert_cmpuint(pool->starvation_count, ==, seconds);
    g_assert_cmpuint(pool->starved_ns, ==, MS(300) * (seconds + 1));
    g_assert_cmpuint(pool->starvations->len, <=, 1000);
    assert_stretch(pool, 0, 60000000, 60000600);
    g_assert_cmpuint(pool->steps->len, <=, 4096);
    g_assert_cmpuint(pool_level_at(pool, (guint)(MS(50000000) / pool->step_ns), GAUGE_QUEUED), ==,
                     777);
}

SCENARIO(only_the_pool_is_blamed)
{
    const char *dispatch = "System.Threading.ThreadPoolWorkQueue:Dispatch ()";
    block(run, 1, "Thread:Start ()", "App:Listen ()", 9000);
    block(run, 2, dispatch, "App:Fetch ()", 3000);
    block(run, 3, dispatch, "App:Log ()", 100);
    read_pool(run, 0, 8, 8, 25);
    read_pool(run, 3000, 2, 0, 0);
    read_pool(run, 6000, 0, 0, 0);
    finish(run);
    g_assert_cmpuint(run->profile->findings->len, ==, 1);
    const struct finding *finding = g_ptr_array_index(run->profile->findings, 0);
    g_assert_cmpstr(finding->problem, ==, "pool-starvation");
    g_assert_cmpstr(finding->method->name, ==, "App:Fetch ()");
    g_assert_nonnull(strstr(finding->text, "3.00 s (50% of its busy time), with up to 25 work"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add("/pool/" #test, struct run, NULL, start, test, end)
    ADD(stretches);
    ADD(no_starvation);
    ADD(blocked_threads_are_not_told);
    ADD(within_a_time_range);
    ADD(a_day_takes_little_memory);
    ADD(only_the_pool_is_blamed);
    return g_test_run();
}
