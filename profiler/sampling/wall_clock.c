#include "profiler/sampling/wall_clock.h"

#include "profiler/base/helper_thread.h"
#include "profiler/core/epoch.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/sleepers.h"
#include "profiler/sampling/timers.h"

#include <stdlib.h>

#define STOPPED_PERIOD_NS (100 * NS_PER_MS)

/* A thread that is often ready but hardly runs may never set off its timer. */
#define RUNNING_LIMIT_NS NS_PER_SECOND

enum {
    LOOKS = 3, /* a thread may wake while its stack is copied, and is then looked at again */
};

static void run_wall_clock(void);

static struct {
    struct helper_thread thread;
    struct sleeper_finder finder;
    uint64_t last_round_ns; /* when the last look at all threads ended */
    bool has_told;
} wall = {.thread = {.name = "logprof-wall", .run = run_wall_clock}};

/* A new thread's first look stands for the whole time since the last round. That makes up for the
 * time after its last look, and for the threads that came and went in between. */
static uint64_t take_weight(struct sample_source *source)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    uint64_t before = atomic_exchange(&source->sampled_until_ns, now);
    if (source->is_new && before > wall.last_round_ns)
        before = wall.last_round_ns;
    source->is_new = false;
    return now - before;
}

/* A new thread may well end before its timer fires, so its time waits for any thread of its age. */
static void put_aside(struct sample_source *source, uint64_t age_ns, uint64_t weight_ns)
{
    struct time_pool *pool = age_ns < GROWN_AGE_NS ? source->pool : NULL;
    source->running_ns += pool ? time_pool_add(pool, age_ns, weight_ns) : weight_ns;
}

static void sample_thread(struct sample_source *source)
{
    uint64_t weight_ns = take_weight(source);
    clockid_t cpu_clock = clock_of_thread(source->tid);
    uint64_t cpu_ns = clock_ns(cpu_clock);
    if (cpu_ns == 0) /* it has ended, or has yet to run */
        return;
    if (cpu_ns == source->asleep_at_cpu_ns) {
        capture_sleeper(source, weight_ns, NULL);
        return;
    }
    source->asleep_at_cpu_ns = 0;
    struct sleeper found;
    for (int looks = 0; looks < LOOKS && find_sleeper(&wall.finder, source, &found); looks++) {
        uint64_t before_ns = cpu_ns;
        cpu_ns = clock_ns(cpu_clock);
        if (cpu_ns != before_ns)
            continue;
        if (source->running_ns > RUNNING_LIMIT_NS)
            weight_ns += atomic_exchange(&source->running_ns, 0);
        if (capture_sleeper(source, weight_ns, &found))
            source->asleep_at_cpu_ns = cpu_ns;
        return;
    }
    put_aside(source, cpu_ns, weight_ns);
}

static void skip_thread(struct sample_source *source)
{
    (void)take_weight(source);
}

static void tell_of_failure(void)
{
    if (wall.finder.has_failed && !wall.has_told)
        SHARED_WRITE(clock_ticks(), notice,
                     .text = "the system does not show where a blocked thread is, so that time is "
                             "[unknown] in the wall samples; it shows it to root, and to a process "
                             "that has not changed its user, but not under an emulator");
    wall.has_told = wall.finder.has_failed;
}

/* Each period has one look, at a random point, so as to match no rhythm of the program. */
static void run_wall_clock(void)
{
    unsigned short random[3] = {4, 5, 6};
    for (uint64_t period_start = 0; !helper_thread_should_end(&wall.thread);) {
        bool is_on = is_recording(FEATURE_WALL_SAMPLE);
        uint64_t period_ns = is_on ? NS_PER_SECOND / settings.wall_sample_hertz : STOPPED_PERIOD_NS;
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        period_start = period_start + 2 * period_ns > now ? period_start + period_ns : now;
        uint64_t due = period_start + (uint64_t)nrand48(random) % period_ns;
        helper_thread_wait(&wall.thread, due);
        timers_each_wall_source(is_recording(FEATURE_WALL_SAMPLE) ? sample_thread : skip_thread);
        wall.last_round_ns = clock_ns(CLOCK_MONOTONIC);
        tell_of_failure();
    }
}

void wall_clock_start(void)
{
    if (!settings.wall_sample_hertz)
        return;
    wall.finder.has_failed = wall.has_told = false;
    wall.last_round_ns = clock_ns(CLOCK_MONOTONIC);
    wall.finder.stack = malloc(STACK_COPY_LIMIT);
    if (!wall.finder.stack || helper_thread_start(&wall.thread) != 0)
        SHARED_WRITE(clock_ticks(), notice, .text = "wall-clock sampling could not be started");
}

void wall_clock_stop(void)
{
    helper_thread_ask_to_end(&wall.thread);
}

bool wall_clock_release(void)
{
    if (!helper_thread_join(&wall.thread))
        return false;
    free(wall.finder.stack);
    wall.finder.stack = NULL;
    return true;
}
