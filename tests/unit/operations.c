/* Operations through logprof.h, as threads hand them to each other. */
#include "decoder/model/dispatcher.h"
#include "decoder/readers/read_log.h"
#include "include/logprof.h"

#include <glib/gstdio.h>
#include <pthread.h>
#include <unistd.h>

enum {
    THREADS = 4,
    EACH = 2000,
    MANY_NAMES = 2500,
};

/* What the log's `request` events say. */
struct seen {
    GHashTable *counts; /* by route */
    guint64 last_trace[2];
    guint64 last_status;
    guint notices;
    const char *wanted_notice;
};

static void take_request(const struct event *event, gpointer data)
{
    struct seen *seen = data;
    const char *route = event->as.request.route->name;
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(seen->counts, route));
    g_hash_table_insert(seen->counts, g_strdup(route), GUINT_TO_POINTER(count + 1));
    seen->last_trace[0] = event->as.request.trace_high;
    seen->last_trace[1] = event->as.request.trace;
    seen->last_status = event->as.request.status;
    g_assert_cmpuint(event->as.request.await_ns + event->as.request.gc_ns, <=,
                     event->as.request.duration_ns);
}

static void take_notice(const struct event *event, gpointer data)
{
    struct seen *seen = data;
    seen->notices += seen->wanted_notice && strstr(event->as.notice.text, seen->wanted_notice);
}

/* The caller frees the counts. */
static struct seen record(void (*work)(void), const char *wanted_notice)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_autofree char *options = g_strdup_printf("nodefaults,requests,output='%s'", path);
    g_assert_cmpint(logprof_start("test", options), ==, LOGPROF_OK);
    g_assert_cmpuint(logprof_recording(), ==, LOGPROF_OPERATIONS);
    work();
    logprof_stop();

    struct seen seen = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .wanted_notice = wanted_notice};
    struct catalog *catalog = catalog_new();
    struct dispatcher *events = dispatcher_new();
    subscribe(events, EVENT_request, take_request, &seen);
    subscribe(events, EVENT_notice, take_notice, &seen);
    struct recording *recording =
        read_named_log(path, &(struct reading){catalog, dispatcher_sink(events), NULL}, NULL);
    g_assert_true(recording_is_complete(recording));
    recording_free(recording);
    dispatcher_free(events);
    catalog_free(catalog);
    g_unlink(path);
    return seen;
}

static guint count_of(const struct seen *seen, const char *route)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(seen->counts, route));
}

static void begin_and_end_twice(void)
{
    const uint8_t trace_id[16] = {1, [7] = 2, 3, [15] = 4};
    logprof_operation job = logprof_operation_begin("job", trace_id);
    g_assert_cmpuint(logprof_operation_switch(0), ==, job);
    logprof_operation_end(job, 503);
    logprof_operation_end(job, 200);
    logprof_operation_switch(job);
    g_assert_cmpuint(logprof_operation_switch(G_MAXUINT64), ==, 0);
    logprof_operation_end(G_MAXUINT64, 0);
}

static void test_stale_ids(void)
{
    g_assert_cmpuint(logprof_operation_begin("before the start", NULL), ==, 0);
    struct seen seen = record(begin_and_end_twice, NULL);
    g_assert_cmpuint(count_of(&seen, "job"), ==, 1);
    g_assert_cmpuint(seen.last_status, ==, 503);
    g_assert_cmphex(seen.last_trace[0], ==, 0x0100000000000002);
    g_assert_cmphex(seen.last_trace[1], ==, 0x0300000000000004);
    g_hash_table_unref(seen.counts);
}

/* Each operation is handed on while its thread still works on it, so many end on two threads. */
static void *pass_on(void *shelf)
{
    for (int i = 0; i < EACH; i++) {
        logprof_operation own = logprof_operation_begin("passed", NULL);
        logprof_operation other =
            __atomic_exchange_n((logprof_operation *)shelf, own, __ATOMIC_SEQ_CST);
        if (i % 8 == 0)
            g_thread_yield();
        logprof_operation_switch(other);
        logprof_operation_end(other, -1);
    }
    return NULL;
}

static void pass_between_threads(void)
{
    logprof_operation shelf = 0;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        g_assert_cmpint(pthread_create(&threads[i], NULL, pass_on, &shelf), ==, 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    logprof_operation_end(shelf, -1);
}

static void test_exact_count(void)
{
    struct seen seen = record(pass_between_threads, NULL);
    g_assert_cmpuint(count_of(&seen, "passed"), ==, (guint64)THREADS * EACH);
    g_hash_table_unref(seen.counts);
}

static logprof_operation left_open;

static void leave_one_open(void)
{
    left_open = logprof_operation_begin("unfinished", NULL);
}

static void end_the_open_one(void)
{
    logprof_operation_end(left_open, 200);
}

static void test_across_recordings(void)
{
    struct seen first = record(leave_one_open, "not counted (1 here)");
    struct seen second = record(end_the_open_one, NULL);
    g_assert_cmpuint(first.notices, ==, 1);
    g_assert_cmpuint(count_of(&first, "unfinished") + count_of(&second, "unfinished"), ==, 0);
    g_hash_table_unref(first.counts);
    g_hash_table_unref(second.counts);
}

static void put_ids_into_names(void)
{
    for (int i = 0; i < MANY_NAMES; i++) {
        g_autofree char *name = g_strdup_printf("order %d", i);
        logprof_operation_end(logprof_operation_begin(name, NULL), -1);
    }
}

static void test_too_many_names(void)
{
    struct seen seen = record(put_ids_into_names, "over 2,000 different names");
    g_assert_cmpuint(seen.notices, ==, 1);
    g_assert_cmpuint(g_hash_table_size(seen.counts), <=, 2001);
    g_assert_cmpuint(g_hash_table_size(seen.counts) - 1 + count_of(&seen, ROUTE_BEYOND_LIMIT), ==,
                     MANY_NAMES);
    g_hash_table_unref(seen.counts);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/operations/stale-ids", test_stale_ids);
    g_test_add_func("/operations/exact-count", test_exact_count);
    g_test_add_func("/operations/across-recordings", test_across_recordings);
    g_test_add_func("/operations/too-many-names", test_too_many_names);
    return g_test_run();
}
