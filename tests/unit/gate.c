/* The gate of `diff`, on simulated runs. The random numbers are seeded, so no result depends on the
 * machine. Each run draws its events as the recorder would, from work whose amount is known. */
#include "decoder/analyses/comparison.h"

#include <math.h>

enum {
    PAIRS = 100,
    REGRESSIONS = 20,
    METHOD_COUNT = 10,
    LIMIT_PERCENT = 5,
    MS = 1000000,
};

struct run {
    struct filter filter;
    struct profile *profile;
    struct recording *recording;
    struct thread *thread;
    guint64 now_ns;
    GRand *random;
};

/* SCALE is 1 for the usual amount of work. */
typedef void workload(struct run *run, double scale);

struct scenario {
    const char *name;
    const char *kind;
    workload *work;
    gboolean is_too_noisy;   /* for a regression of 20% to be seen */
    const char *name_filter; /* may be null */
};

static void send(struct run *run, struct event event)
{
    struct event_sink sink = profile_sink(run->profile);
    event.time_ns = run->now_ns;
    event.thread = run->thread;
    event.recording = run->recording;
    sink.take(&event, sink.data);
}

static const struct symbol *symbol(const struct run *run, const char *stem, int number)
{
    g_autofree char *name = g_strdup_printf("%s%d", stem, number);
    return catalog_symbol(run->profile->catalog, name, "App");
}

static const struct stack *stack(const struct run *run, int method)
{
    struct catalog *catalog = run->profile->catalog;
    return catalog_stack(catalog, catalog->root, symbol(run, "Method", method));
}

static int any_method(const struct run *run)
{
    return g_rand_int_range(run->random, 0, METHOD_COUNT);
}

static double exponential(const struct run *run, double mean)
{
    return -mean * log1p(-g_rand_double(run->random));
}

/* Within 10% of NS. */
static guint64 about(const struct run *run, double ns)
{
    return (guint64)(ns * g_rand_double_range(run->random, 0.9, 1.1));
}

/* An object is sampled if one of the points that fall at random along the bytes is in it. */
static void allocate(struct run *run, int method, double count, guint64 size)
{
    const guint64 interval = 100000;
    struct site site = {symbol(run, "Class", method), stack(run, method), 0};
    double mean_gap = (double)interval / (double)size;
    for (guint64 done = 0; (double)(done += (guint64)exponential(run, mean_gap) + 1) <= count;)
        send(run,
             (struct event){EVENT_alloc_sample, .as.alloc_sample = {&site, size, interval, 0}});
}

static void allocate_evenly(struct run *run, double scale)
{
    for (int method = 0; method < METHOD_COUNT; method++)
        allocate(run, method, 500000 * scale, 32 + 4 * (guint64)method);
}

/* Nearly all samples are of the arrays, but the count rests on the 25 of small objects. */
static void allocate_lopsidedly(struct run *run, double scale)
{
    allocate(run, 0, 1000 * scale, 200000);
    allocate(run, 1, 100000 * scale, 24);
}

static void sample(struct run *run, int method, guint64 ns)
{
    const struct stack *where = stack(run, method);
    send(run, (struct event){EVENT_sample,
                             .as.sample = {.thread = run->thread, .stack = where, .cpu_ns = ns}});
    send(run,
         (struct event){EVENT_wall_sample,
                        .as.wall_sample = {.thread = run->thread, .stack = where, .wall_ns = ns}});
}

static void compute(struct run *run, double scale)
{
    for (int i = 0; i < 300 * scale; i++)
        sample(run, any_method(run), about(run, 10 * MS));
}

/* Half of the time is in a few late samples, each of which stands for many periods. */
static void compute_unevenly(struct run *run, double scale)
{
    for (int i = 0; i < 1000 * scale; i++)
        sample(run, any_method(run), i % 100 ? MS : 100 * MS);
}

/* One in ten of 1,000 threads, each of which runs for 1 ms, gets a sample of 10 ms. */
static void compute_in_brief_threads(struct run *run, double scale)
{
    for (guint64 id = 2; (double)id < 1002 * scale; id++) {
        if (g_rand_int_range(run->random, 0, 10) == 0) {
            run->thread = recording_thread(run->recording, run->profile->catalog, id, 0);
            sample(run, any_method(run), 10 * (guint64)MS);
        }
    }
}

static void call_and_compile(struct run *run, double scale)
{
    for (int i = 0; i < 400 * scale; i++) {
        struct frame frame = {symbol(run, "Method", i % METHOD_COUNT), NULL};
        guint64 ns = about(run, 2 * MS);
        send(run, (struct event){EVENT_jit,
                                 .as.jit = {.method = &frame, .duration = 2 * ns, .cpu_ns = ns}});
        send(run, (struct event){EVENT_span_begin, .as.span_begin.name = frame.method->name});
        send(run, (struct event){EVENT_enter, .as.enter.method = &frame});
        run->now_ns += ns;
        send(run, (struct event){.code = EVENT_leave});
        send(run, (struct event){.code = EVENT_span_end});
    }
}

static void wait_for_lock(struct run *run, guint64 ns)
{
    send(run, (struct event){EVENT_lock_wait, .as.lock_wait = {.class = symbol(run, "Lock", 0),
                                                               .stack = stack(run, 0)}});
    run->now_ns += ns;
    send(run, (struct event){.code = EVENT_lock_end});
}

static void wait_steadily(struct run *run, double scale)
{
    for (int i = 0; i < 20; i++)
        wait_for_lock(run, about(run, 50 * MS * scale));
}

static void wait_erratically(struct run *run, double scale)
{
    for (int i = 0; i < 50; i++)
        wait_for_lock(run, (guint64)exponential(run, 4 * MS * scale));
}

static void wait_very_long_once(struct run *run, double scale)
{
    wait_erratically(run, 1);
    wait_for_lock(run, (guint64)(10000.0 * MS * scale));
}

static void wait_briefly(struct run *run, double scale)
{
    for (int i = 0; i < 100; i++)
        wait_for_lock(run, (guint64)(25000 * scale));
}

static void throw_and_pin(struct run *run, double scale)
{
    struct site site = {symbol(run, "Class", 0), stack(run, 0), 0};
    for (int i = 0; i < 100 * scale; i++) {
        send(run, (struct event){EVENT_throw, .as.throw = {site.class, site.stack, 0, 0}});
        send(run, (struct event){EVENT_pinned_alloc, .as.pinned_alloc = {&site, 1000, 0}});
    }
}

struct verdict {
    gboolean fails;
    struct change whole;
};

static struct verdict judge(const struct scenario *scenario, double scale, GRand *random)
{
    g_autofree char *name_filter = g_strdup(scenario->name_filter);
    struct run runs[2];
    for (struct run *run = runs; run < runs + 2; run++) {
        *run = (struct run){.filter = FILTER_NONE, .random = random};
        run->filter.name = name_filter;
        run->profile = profile_new(&run->filter);
        run->recording = recording_new(run->profile->catalog, "simulated");
        run->thread = recording_thread(run->recording, run->profile->catalog, 1, 0);
        scenario->work(run, run == runs ? 1 : scale);
        run->recording->duration_ns = run->now_ns;
        profile_add_recording(run->profile, run->recording);
        profile_finish(run->profile);
    }
    struct comparison comparison =
        compare_profiles(runs[0].profile, runs[1].profile, metric_named(scenario->kind));
    struct verdict verdict = {find_regression(&comparison, LIMIT_PERCENT).found, comparison.whole};
    comparison_clear(&comparison);
    profile_free(runs[0].profile);
    profile_free(runs[1].profile);
    return verdict;
}

static void test_rates(gconstpointer data)
{
    const struct scenario *scenario = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int alarms = 0;
    double squared_changes = 0;
    double squared_noise = 0;
    for (int i = 0; i < PAIRS; i++) {
        struct verdict verdict = judge(scenario, 1, random);
        alarms += verdict.fails;
        squared_changes += pow((double)change_amount(verdict.whole), 2);
        squared_noise += pow((double)verdict.whole.noise, 2);
    }
    g_assert_cmpint(alarms, <=, 1);
    /* Noise that large must be no excuse: it is three times what the runs really differ by. */
    if (scenario->is_too_noisy)
        g_assert_cmpfloat_with_epsilon(sqrt(squared_noise / squared_changes), 3, 0.7);

    int caught = 0;
    for (int i = 0; i < REGRESSIONS; i++)
        caught += judge(scenario, scenario->is_too_noisy ? 5 : 1.2, random).fails;
    g_assert_cmpint(caught, >=, REGRESSIONS - 1);
}

static void test_negligible_change(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const struct scenario brief = {.kind = "lock", .work = wait_briefly};
    struct verdict verdict = judge(&brief, 1.24, random);
    g_assert_cmpuint(verdict.whole.before, ==, 2500000);
    g_assert_cmpuint(verdict.whole.after, ==, 3100000);
    g_assert_false(change_is_noise(verdict.whole));
    g_assert_false(verdict.fails);
    g_assert_true(judge(&brief, 10, random).fails);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"/gate/alloc-bytes", "alloc-bytes", .work = allocate_evenly},
        {"/gate/alloc-bytes/large-arrays", "alloc-bytes", .work = allocate_lopsidedly},
        {"/gate/alloc-count", "alloc-count", .work = allocate_evenly},
        {"/gate/alloc-count/few-heavy-samples", "alloc-count", allocate_lopsidedly,
         .is_too_noisy = TRUE},
        {"/gate/cpu", "cpu", .work = compute},
        {"/gate/cpu/few-heavy-samples", "cpu", .work = compute_unevenly},
        {"/gate/cpu/brief-threads", "cpu", compute_in_brief_threads, .is_too_noisy = TRUE},
        {"/gate/cpu/one-method", "cpu", compute, .is_too_noisy = TRUE, .name_filter = "Method3"},
        {"/gate/wall", "wall", .work = compute},
        {"/gate/calls", "calls", .work = call_and_compile},
        {"/gate/spans", "spans", .work = call_and_compile},
        {"/gate/jit", "jit", .work = call_and_compile},
        {"/gate/lock", "lock", .work = wait_steadily},
        {"/gate/lock/erratic", "lock", wait_erratically, .is_too_noisy = TRUE},
        {"/gate/lock/one-long-wait", "lock", .work = wait_very_long_once},
        {"/gate/exception", "exception", .work = throw_and_pin},
        {"/gate/pinned-bytes", "pinned-bytes", .work = throw_and_pin},
    };
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(scenarios); i++)
        g_test_add_data_func(scenarios[i].name, &scenarios[i], test_rates);
    g_test_add_func("/gate/negligible-change", test_negligible_change);
    return g_test_run();
}
