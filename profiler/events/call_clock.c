#include "profiler/events/call_clock.h"

#include "profiler/base/helper_thread.h"
#include "profiler/events/events.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The mean time between ticks. It varies, so as to match no rhythm of the program. */
#define STEP_NS (NS_PER_MS / 2)
#define LATE_NS (STEP_NS / 2)
/* A thread's pace is judged over windows of this much of its CPU time. Each change between clock
 * and tick may misplace a step, so changes have to be rare; but the first one may come early. */
#define WINDOW_NS (16 * NS_PER_MS)
#define FIRST_WINDOW_NS NS_PER_MS

enum {
    DENSE_GAP_NS = 200,     /* calls and returns that are closer than this use the tick */
    STEPS_BEFORE_REST = 100 /* the tick sleeps once nobody has used so many */
};

struct call_tick call_tick = {1};

static void run_ticker(void);

static struct {
    struct helper_thread thread;
    atomic_bool exists;
    atomic_bool wanted;
    atomic_bool resting;
    atomic_bool noticed;
    _Atomic uint64_t due_ns;
} ticker = {.thread = {.name = "logprof-tick", .run = run_ticker}};

/* Newer schedulers let a thread in at once only if it asks for a short turn. Others ignore this. */
static void ask_for_short_turns(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime_ns = NS_PER_MS / 10;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/* A thread reads the tick before it asks for one, so another step always follows its reading. */
static void run_ticker(void)
{
    unsigned short random[3] = {1, 2, 3};
    prctl(PR_SET_TIMERSLACK, 1); /* or steps would be put off to the ends of the program's sleeps */
    ask_for_short_turns();
    for (unsigned unwanted = STEPS_BEFORE_REST; !helper_thread_should_end(&ticker.thread);) {
        if (unwanted >= STEPS_BEFORE_REST) {
            ticker.resting = true;
            while (!ticker.wanted && !helper_thread_should_end(&ticker.thread))
                helper_thread_wait(&ticker.thread, NO_DEADLINE);
            ticker.resting = false;
        }
        unwanted = atomic_exchange(&ticker.wanted, false) ? 0 : unwanted + 1;
        uint64_t step_ns = STEP_NS / 2 + (uint64_t)nrand48(random) % STEP_NS;
        ticker.due_ns = clock_ns(CLOCK_MONOTONIC) + step_ns;
        call_tick.ticks = clock_ticks();
        clock_sleep(step_ns);
    }
}

void call_clock_start(const struct options *options)
{
    ticker.noticed = false;
    ticker.exists = (options->features & FEATURE_CALLS) && !options->precise_calls &&
                    helper_thread_start(&ticker.thread) == 0;
}

void call_clock_stop(void)
{
    helper_thread_ask_to_end(&ticker.thread);
}

bool call_clock_release(void)
{
    return helper_thread_join(&ticker.thread);
}

static void ask_for_tick(void)
{
    if (!atomic_exchange(&ticker.wanted, true) && ticker.resting)
        helper_thread_wake(&ticker.thread);
}

/* Whether the thread's calls come fast enough for the tick. The answer changes only at the end of a
 * window. */
static bool is_dense(struct call_pace *pace, uint64_t now_ns)
{
    if (now_ns < pace->next_look_ns)
        return pace->seen_tick != 0;
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t used_ns = cpu_ns - pace->window_cpu_ns;
    uint64_t window_ns = pace->last_tick_given ? WINDOW_NS : FIRST_WINDOW_NS;
    pace->next_look_ns = now_ns + window_ns - (used_ns < window_ns ? used_ns : 0);
    if (used_ns < window_ns)
        return pace->seen_tick != 0;
    uint64_t events = pace->events - pace->window_events;
    pace->window_cpu_ns = cpu_ns;
    pace->window_events = pace->events;
    return events * DENSE_GAP_NS >= used_ns;
}

static uint64_t go_back_to_clock(struct call_pace *pace)
{
    pace->seen_tick = 0;
    pace->window_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    pace->window_events = pace->events;
    return clock_ticks();
}

static void notice_estimates(void)
{
    if (!atomic_exchange(&ticker.noticed, true))
        record_notice("while a thread made over 2.5 million calls a second, they were timed in "
                      "steps of 0.5 ms: counts are exact, and times are estimates; calls=precise "
                      "times each call");
}

uint64_t call_ticks_slowly(struct thread *thread)
{
    struct call_pace *pace = &thread->calls.pace;
    if (!ticker.exists)
        return clock_ticks();
    uint64_t ticks = call_tick.ticks;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (!pace->seen_tick) {
        if (!is_dense(pace, now_ns))
            return clock_ticks();
        notice_estimates();
        pace->grace_until_ns = now_ns + LATE_NS;
        pace->last_tick_given = clock_ticks();
    } else if (!is_dense(pace, now_ns) || thread->stream.ticks > pace->last_tick_given ||
               (now_ns > ticker.due_ns + LATE_NS && now_ns > pace->grace_until_ns)) {
        return go_back_to_clock(pace);
    }
    ask_for_tick();
    pace->seen_tick = ticks;
    pace->last_tick_given = ticks > pace->last_tick_given ? ticks : pace->last_tick_given;
    return pace->last_tick_given;
}
