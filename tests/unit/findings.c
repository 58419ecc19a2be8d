/* The rules and the ranking of findings, on simulated runs whose every figure is known. */
#include "decoder/findings/findings.h"

#include <string.h>

#define MS(count) ((guint64)(count)*1000000)
#define MB(count) ((guint64)(count)*1000000)

/* It lasts for ten seconds, and its program is the assembly App. */
struct run {
    struct filter filter;
    struct profile *profile;
    struct recording *recording;
    struct thread *thread;
    guint64 now_ns;
    guint64 triggers;
};

static void start(struct run *run, gconstpointer data G_GNUC_UNUSED)
{
    static char program[] = "App";
    *run = (struct run){.filter = FILTER_NONE};
    run->filter.program = program;
    run->profile = profile_new(&run->filter);
    run->recording = recording_new(run->profile->catalog, "simulated");
    run->recording->duration_ns = MS(10000);
    run->thread = recording_thread(run->recording, run->profile->catalog, 1, 0);
}

static void end(struct run *run, gconstpointer data G_GNUC_UNUSED)
{
    profile_free(run->profile);
}

static void send(struct run *run, struct event event)
{
    struct event_sink sink = profile_sink(run->profile);
    event.time_ns = event.time_ns ? event.time_ns : run->now_ns;
    event.thread = run->thread;
    event.recording = run->recording;
    sink.take(&event, sink.data);
}

/* FRAMES has semicolons between, the outermost first. Those that begin with App are the program's.
 */
static const struct stack *stack(const struct run *run, const char *frames)
{
    struct catalog *catalog = run->profile->catalog;
    const struct stack *result = catalog->root;
    g_auto(GStrv) names = g_strsplit(frames, ";", -1);
    for (char **name = names; *name; name++)
        result = catalog_stack(
            catalog, result,
            catalog_symbol(catalog, *name, g_str_has_prefix(*name, "App") ? "App" : "Library"));
    return result;
}

static void compute(struct run *run, const char *frames, guint ms)
{
    for (guint done = 0; done < ms; done += 10)
        send(run, (struct event){EVENT_sample, .as.sample = {.thread = run->thread,
                                                             .stack = stack(run, frames),
                                                             .cpu_ns = MS(10)}});
}

static void compute_evenly(struct run *run, guint ms)
{
    for (int i = 0; i < 20; i++) {
        g_autofree char *name = g_strdup_printf("App:Chore%d ()", i);
        compute(run, name, ms / 20);
    }
}

static void wait_for_lock(struct run *run, const char *frames, int count, guint ms_each)
{
    const struct symbol *class = catalog_symbol(run->profile->catalog, "Gate", "App");
    for (int i = 0; i < count; i++) {
        send(run, (struct event){EVENT_lock_wait,
                                 .as.lock_wait = {.class = class, .stack = stack(run, frames)}});
        run->now_ns += MS(ms_each);
        send(run, (struct event){EVENT_lock_end, .as.lock_end.acquired = 1});
    }
}

/* Each thread has the kernel's id 100 + ID, and none is the main thread. */
static void go_to_thread(struct run *run, guint id)
{
    run->thread = recording_thread(run->recording, run->profile->catalog, id, 0);
    run->thread->tid = 100 + id;
    recording_list_thread(run->recording, run->thread);
    run->now_ns = 0;
}

/* Four threads each block 100 times in their ten seconds. */
static void block_crowd(struct run *run, const char *frames, guint ms_each)
{
    for (guint id = 1; id <= 4; id++) {
        go_to_thread(run, id);
        for (int i = 0; i < 100; i++) {
            send(run, (struct event){EVENT_wait_begin, .as.wait_begin.stack = stack(run, frames)});
            run->now_ns += MS(ms_each);
            send(run, (struct event){.code = EVENT_wait_end});
            run->now_ns += MS(100 - ms_each);
        }
    }
}

/* Each thread holds the lock that has its own id. */
static void wait_for_ever(struct run *run, guint id, const char *frames, guint holder)
{
    go_to_thread(run, id);
    send(run, (struct event){
                  EVENT_lock_wait,
                  .as.lock_wait = {.class = catalog_symbol(run->profile->catalog, "Gate", "App"),
                                   .stack = stack(run, frames),
                                   .lock = holder,
                                   .holder_tid = 100 + holder}});
}

static void raise_mishaps(struct run *run, enum event_code code, const char *frames, int count)
{
    const struct symbol *class = catalog_symbol(run->profile->catalog, "Mishap", "App");
    for (int i = 0; i < count; i++)
        send(run,
             code == EVENT_throw
                 ? (struct event){code, .as.throw = {.class = class, .stack = stack(run, frames)}}
                 : (struct event){code,
                                  .as.rethrow = {.class = class, .stack = stack(run, frames)}});
}

struct collections {
    int count;
    guint ms_each;
    enum gc_reason reason;
    guint heap_mb;
};

static void collect(struct run *run, const char *frames, struct collections collections)
{
    for (int i = 0; i < collections.count; i++) {
        run->now_ns += MS(collections.ms_each);
        send(run, (struct event){EVENT_gc_trigger, .as.gc_trigger = {.thread = run->thread,
                                                                     .stack = stack(run, frames),
                                                                     .trigger = ++run->triggers}});
        send(run, (struct event){EVENT_gc, .as.gc = {.pause = MS(collections.ms_each),
                                                     .heap_bytes = MB(collections.heap_mb),
                                                     .reason = collections.reason,
                                                     .trigger = run->triggers,
                                                     .allocated = MB(100)}});
    }
}

static void compile(struct run *run, const char *method, guint ms)
{
    struct frame frame = {.method = stack(run, method)->method};
    for (guint i = 0; i < ms; i++)
        send(run, (struct event){EVENT_jit, .time_ns = MS(1),
                                 .as.jit = {.method = &frame, .duration = MS(1), .cpu_ns = MS(1)}});
    compute(run, "App:Start ();[JIT]", ms);
}

/* The process has two CPUs. It has a quota of half of one, if it was throttled at all. */
static void lack_cpu(struct run *run, guint used_ms, guint waited_ms, guint throttled_periods)
{
    send(run, (struct event){EVENT_cpu_pressure, .time_ns = MS(10000),
                             .as.cpu_pressure = {.span = MS(10000),
                                                 .cpu_count = 2,
                                                 .cpu_ns = MS(used_ms),
                                                 .waited_ns = MS(waited_ms),
                                                 .quota_us = throttled_periods ? 50000 : 0,
                                                 .period_us = 100000,
                                                 .periods = 100,
                                                 .throttled_periods = throttled_periods,
                                                 .throttled_ns = MS(50) * throttled_periods}});
}

/* EXPECTED has "PROBLEM METHOD" or "PROBLEM" for each finding, with commas between. */
static void assert_finds(struct run *run, const char *expected)
{
    profile_add_recording(run->profile, run->recording);
    profile_finish(run->profile);
    find_problems(run->profile, (char *[]){NULL}, &(struct search_paths){0});
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < run->profile->findings->len; i++) {
        const struct finding *finding = g_ptr_array_index(run->profile->findings, i);
        g_string_append_printf(found, "%s%s", i > 0 ? ", " : "", finding->problem);
        if (finding->method)
            g_string_append_printf(found, " %.*s", (int)strcspn(finding->method->name, " "),
                                   finding->method->name);
    }
    g_assert_cmpstr(found->str, ==, expected);
}

static void assert_first_says(const struct run *run, const char *part)
{
    const struct finding *first = g_ptr_array_index(run->profile->findings, 0);
    if (!strstr(first->text, part))
        g_error("\"%s\" lacks \"%s\"", first->text, part);
}

#define SCENARIO(name) static void name(struct run *run, gconstpointer data G_GNUC_UNUSED)

SCENARIO(healthy)
{
    compute_evenly(run, 6000);
    compile(run, "App:Any ()", 300);
    raise_mishaps(run, EVENT_throw, "App:Chore1 ()", 150);
    wait_for_lock(run, "App:Chore2 ()", 100, 1);
    collect(run, "App:Chore3 ()", (struct collections){2, 20, GC_REASON_INDUCED, 50});
    collect(run, "App:Chore4 ()", (struct collections){10, 2, GC_REASON_ALLOCATION, 50});
    lack_cpu(run, 6300, 500, 2);
    assert_finds(run, "");
}

SCENARIO(mostly_idle)
{
    compute(run, "App:Tick ()", 300);
    wait_for_lock(run, "App:Serve ();System.Threading.Monitor:Wait (object)", 100, 90);
    assert_finds(run, "");
}

SCENARIO(worst_first)
{
    compute_evenly(run, 4000);
    compute(run, "App:Search ();Regex:IsMatch ()", 2000);
    compute(run, "App:Parse ();Number:ThrowOverflow ()", 1000);
    raise_mishaps(run, EVENT_throw, "App:Parse ();Number:ThrowOverflow ()", 50000);
    collect(run, "App:Tidy ()", (struct collections){100, 30, GC_REASON_INDUCED, 50});
    assert_finds(run, "induced-gc App:Tidy, hot-method App:Search, exception-storm App:Parse");
    assert_first_says(run, "100 collections, which pause the program for 3.00 s (30% of the run)");
}

SCENARIO(each_problem_gets_a_place)
{
    for (int i = 0; i < 6; i++) {
        g_autofree char *name = g_strdup_printf("App:Tidy%d ()", i);
        collect(run, name, (struct collections){20 - i, 50, GC_REASON_INDUCED, 10});
    }
    raise_mishaps(run, EVENT_throw, "App:Parse ()", 5000);
    assert_finds(run, "induced-gc App:Tidy0, induced-gc App:Tidy1, induced-gc App:Tidy2, "
                      "induced-gc App:Tidy3, exception-storm App:Parse");
}

SCENARIO(awaits_do_not_multiply_a_storm)
{
    raise_mishaps(run, EVENT_throw, "App:Handle ();App:Parse ()", 5000);
    raise_mishaps(run, EVENT_rethrow, "App:Handle ()", 15000);
    assert_finds(run, "exception-storm App:Parse");
}

SCENARIO(one_exception_can_be_a_storm)
{
    raise_mishaps(run, EVENT_throw, "App:Connect ()", 1);
    raise_mishaps(run, EVENT_rethrow, "App:Handle ();App:Query ();Lazy:get_Value ()", 5000);
    raise_mishaps(run, EVENT_rethrow, "App:Handle ()", 4000);
    assert_finds(run, "exception-storm App:Query");
    assert_first_says(run, "rethrows Mishap 5,000 times");
}

SCENARIO(garbage_is_one_finding)
{
    compute(run, "App:Render ();string:Concat ()", 5000);
    compute(run, "App:Render ();string:Concat ();[GC]", 2000);
    collect(run, "App:Render ();string:Concat ()",
            (struct collections){200, 10, GC_REASON_ALLOCATION, 10});
    assert_finds(run, "heavy-allocation App:Render");
    assert_first_says(run, "about 20.0 GB in string:Concat");
}

SCENARIO(garbage_everywhere)
{
    compute_evenly(run, 6000);
    for (int i = 0; i < 20; i++) {
        g_autofree char *name = g_strdup_printf("App:Chore%d ()", i);
        collect(run, name, (struct collections){4, 25, GC_REASON_ALLOCATION, 50});
    }
    assert_finds(run, "heavy-allocation");
    assert_first_says(run, "80 collections, for 2.00 s (20% of the run)");
}

SCENARIO(long_pauses_are_one_finding)
{
    compute(run, "App:Hoard ()", 3000);
    collect(run, "App:Hoard ()", (struct collections){20, 20, GC_REASON_ALLOCATION, 500});
    collect(run, "App:Hoard ()", (struct collections){5, 600, GC_REASON_ALLOCATION, 900});
    assert_finds(run, "long-pause App:Hoard");
    assert_first_says(run,
                      "900 MB stops the program for up to 600 ms: 5 long pauses, 30% of the run");
}

SCENARIO(one_pause_blames_nobody)
{
    collect(run, "App:Bystander ()", (struct collections){1, 600, GC_REASON_ALLOCATION, 900});
    assert_finds(run, "long-pause");
}

SCENARIO(induced_pauses_are_one_finding)
{
    compute(run, "App:Tidy ();System.GC:Collect ();[GC]", 4000);
    collect(run, "App:Tidy ();System.GC:Collect ()",
            (struct collections){10, 400, GC_REASON_INDUCED, 900});
    assert_finds(run, "induced-gc App:Tidy");
}

SCENARIO(spinning_is_part_of_a_convoy)
{
    compute(run, "App:Book ();System.Threading.Monitor:Enter (object)", 3000);
    wait_for_lock(run, "App:Book ()", 300, 20);
    assert_finds(run, "lock-convoy App:Book");
    assert_first_says(run, "300 times for a lock on Gate: 6.00 s");
}

#define SEMAPHORE_WAIT ";System.Threading.SemaphoreSlim:Wait ();System.Threading.Monitor:Wait ()"

SCENARIO(own_threads_that_take_turns_are_a_remark)
{
    block_crowd(run, "App:Query ()" SEMAPHORE_WAIT, 75);
    assert_finds(run, "wait-queue App:Query");
    assert_first_says(run, "400 times at SemaphoreSlim.Wait: 30.0 s over 4 threads");
    const struct finding *first = g_ptr_array_index(run->profile->findings, 0);
    g_assert_cmpint(first->standing, ==, STANDING_REMARK);
}

SCENARIO(idle_workers_are_no_queue)
{
    block_crowd(run, "App:Consume ()" SEMAPHORE_WAIT, 90);
    assert_finds(run, "");
}

SCENARIO(a_library_that_blocks_on_a_task_is_not_sync_over_async)
{
    block_crowd(run, "App:Load ();Client:Send ();System.Threading.Tasks.Task:Wait ()", 90);
    assert_finds(run, "");
}

SCENARIO(a_long_cycle_is_one_deadlock)
{
    for (guint id = 1; id <= 4; id++)
        wait_for_ever(run, id, "App:Dine ()", id % 4 + 1);
    wait_for_ever(run, 5, "App:Serve ()", 1);
    assert_finds(run, "deadlock App:Dine");
    assert_first_says(run, "4 threads");
}

SCENARIO(a_chain_is_no_deadlock)
{
    go_to_thread(run, 3);
    wait_for_ever(run, 1, "App:Dine ()", 2);
    wait_for_ever(run, 2, "App:Dine ()", 3);
    assert_finds(run, "stuck-wait App:Dine");
}

SCENARIO(start_up)
{
    compute_evenly(run, 4000);
    compile(run, "App:Any ()", 6000);
    assert_finds(run, "jit-startup");
    assert_first_says(run, "mostly JIT: 6,000 compilations took 6.00 s, about 60% of the CPU time");
}

SCENARIO(code_that_warms_up_is_not_hot)
{
    compute(run, "App:Start ()", 4000);
    compile(run, "App:Any ()", 6000);
    assert_finds(run, "jit-startup");
}

SCENARIO(generated_code_is_no_start_up)
{
    compute_evenly(run, 4000);
    compile(run, "(wrapper dynamic-method) object:lambda_method ()", 6000);
    assert_finds(run, "hot-method App:Start");
}

SCENARIO(throttling_explains_waits)
{
    compute_evenly(run, 5000);
    lack_cpu(run, 5000, 4500, 90);
    assert_finds(run, "cpu-throttled");
    assert_first_says(run, "quota of 0.5 CPUs in 90 of 100 periods, and was held back for 4.50 s");
}

SCENARIO(throttled_for_others)
{
    lack_cpu(run, 100, 0, 90);
    assert_finds(run, "");
}

SCENARIO(a_busy_machine_hides_nothing)
{
    compute(run, "App:Search ()", 1000);
    compute_evenly(run, 1000);
    raise_mishaps(run, EVENT_throw, "App:Parse ()", 5000);
    collect(run, "App:Tidy ()", (struct collections){50, 20, GC_REASON_INDUCED, 10});
    lack_cpu(run, 2000, 8000, 0);
    assert_finds(run,
                 "hot-method App:Search, induced-gc App:Tidy, exception-storm App:Parse, cpu-wait");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*test)(struct run *run, gconstpointer data);
    } scenarios[] = {
#define ROW(test) {"/findings/" #test, test}
        ROW(healthy),
        ROW(mostly_idle),
        ROW(worst_first),
        ROW(each_problem_gets_a_place),
        ROW(awaits_do_not_multiply_a_storm),
        ROW(one_exception_can_be_a_storm),
        ROW(garbage_is_one_finding),
        ROW(garbage_everywhere),
        ROW(long_pauses_are_one_finding),
        ROW(one_pause_blames_nobody),
        ROW(induced_pauses_are_one_finding),
        ROW(spinning_is_part_of_a_convoy),
        ROW(own_threads_that_take_turns_are_a_remark),
        ROW(idle_workers_are_no_queue),
        ROW(a_library_that_blocks_on_a_task_is_not_sync_over_async),
        ROW(a_long_cycle_is_one_deadlock),
        ROW(a_chain_is_no_deadlock),
        ROW(start_up),
        ROW(code_that_warms_up_is_not_hot),
        ROW(generated_code_is_no_start_up),
        ROW(throttling_explains_waits),
        ROW(throttled_for_others),
        ROW(a_busy_machine_hides_nothing),
    };
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(scenarios); i++)
        g_test_add(scenarios[i].name, struct run, NULL, start, scenarios[i].test, end);
    return g_test_run();
}
