#include "profiler/events/call_clock.h"

#include "profiler/base/helper_thread.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* On average; it varies, so as to match no rhythm of the program. */
#define STEP_NS (NS_PER_MS / 2)
#define LATE_NS (STEP_NS / 2)
/* Of a thread's CPU time, over which its pace is judged. Each change of clock may misplace a step,
 * so changes have to be rare; but the first can come early. */
#define WINDOW_NS (16 * NS_PER_MS)
#define FIRST_WINDOW_NS NS_PER_MS

enum {
    DENSE_GAP_NS = 200,
    STEPS_BEFORE_REST = 100
};

struct call_beat call_beat = {1};

static struct {
    atomic_bool exists;
    atomic_bool wanted;
    atomic_bool resting;
    atomic_bool noticed;
    _Atomic uint64_t due_ns;
    sem_t wake;
} beat;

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

/* A thread reads the beat before it says that it wants one, so another step always follows. */
static void *run_beat(void *unused)
{
    unsigned short random[3] = {1, 2, 3};
    prctl(PR_SET_TIMERSLACK, 1); /* or steps would be put off to the ends of the program's sleeps */
    ask_for_short_turns();
    for (unsigned unwanted = STEPS_BEFORE_REST; epochs_running();) {
        if (unwanted >= STEPS_BEFORE_REST) {
            beat.resting = true;
            while (!beat.wanted)
                sem_wait(&beat.wake);
            beat.resting = false;
        }
        unwanted = atomic_exchange(&beat.wanted, false) ? 0 : unwanted + 1;
        uint64_t step_ns = STEP_NS / 2 + (uint64_t)nrand48(random) % STEP_NS;
        beat.due_ns = clock_ns(CLOCK_MONOTONIC) + step_ns;
        call_beat.ticks = clock_ticks();
        clock_sleep(step_ns);
    }
    return unused;
}

void call_clock_start(void)
{
    pthread_t thread;
    if ((settings.features & (FEATURE_CALLS | FEATURE_STOCK)) != FEATURE_CALLS ||
        settings.precise_calls || sem_init(&beat.wake, 0, 0) != 0 ||
        helper_thread_start(&thread, "logprof-beat", run_beat) != 0)
        return;
    pthread_detach(thread);
    beat.exists = true;
}

static void want_beat(void)
{
    if (!atomic_exchange(&beat.wanted, true) && beat.resting)
        sem_post(&beat.wake);
}

/* The verdict stays as it is until a window is over. */
static bool is_dense(struct call_pace *pace, uint64_t now_ns)
{
    if (now_ns < pace->next_look_ns)
        return pace->beat != 0;
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t used_ns = cpu_ns - pace->window_cpu_ns;
    uint64_t window_ns = pace->stamp ? WINDOW_NS : FIRST_WINDOW_NS;
    pace->next_look_ns = now_ns + window_ns - (used_ns < window_ns ? used_ns : 0);
    if (used_ns < window_ns)
        return pace->beat != 0;
    uint64_t events = pace->events - pace->window_events;
    pace->window_cpu_ns = cpu_ns;
    pace->window_events = pace->events;
    return events * DENSE_GAP_NS >= used_ns;
}

static uint64_t leave_beat(struct call_pace *pace)
{
    pace->beat = 0;
    pace->window_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    pace->window_events = pace->events;
    return clock_ticks();
}

static void notice_beat(void)
{
    if (!atomic_exchange(&beat.noticed, true))
        record_notice("while a thread made over 2.5 million calls a second, they were timed in "
                      "steps of 0.5 ms: counts are exact, and times are estimates; calls=precise "
                      "times each call");
}

uint64_t call_ticks_slowly(struct thread *thread)
{
    struct call_pace *pace = &thread->calls.pace;
    if (!beat.exists)
        return clock_ticks();
    uint64_t ticks = call_beat.ticks;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (!pace->beat) {
        if (!is_dense(pace, now_ns))
            return clock_ticks();
        notice_beat();
        pace->grace_until_ns = now_ns + LATE_NS;
        pace->stamp = clock_ticks();
    } else if (!is_dense(pace, now_ns) || thread->stream.ticks > pace->stamp ||
               (now_ns > beat.due_ns + LATE_NS && now_ns > pace->grace_until_ns)) {
        return leave_beat(pace);
    }
    want_beat();
    pace->beat = ticks;
    pace->stamp = ticks > pace->stamp ? ticks : pace->stamp;
    return pace->stamp;
}
