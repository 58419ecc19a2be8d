#include "profiler/sampling/timers.h"

#include "profiler/core/thread_registry.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/timer_signal.h"

#include <stdlib.h>
#include <unistd.h>

/* The range of the ticks that Linux can be built with. */
#define SHORTEST_TICK_NS (9 * NS_PER_MS / 10)
#define LONGEST_TICK_NS (10 * NS_PER_MS)

/* A timer with this interval fires at every tick. A shorter one would do too, but would be a storm
 * of signals on a system whose timers are exact. */
#define EVERY_TICK_INTERVAL_NS (NS_PER_MS / 10)

/* A band of a pool holds this much more than two periods. */
#define POOL_ALLOWANCE_NS (100 * NS_PER_MS)

/* Runtimes protect pages at the low end of a stack, and the handler must not read those. */
enum {
    GUARD_ALLOWANCE = 64 << 10
};

/* Each timer holds one of the user's pending signals (`ulimit -i`), and without those the runtimes
 * cannot stop a thread. So no timer is made once the user's processes hold a quarter of them. */
enum {
    SIGNAL_QUOTA_SHARE = 4
};

struct sample_timer {
    struct sample_source source;
    timer_t id;
    bool exists;
    bool is_ticking;
    bool wants_every_tick; /* a new thread may end before a period has passed */
    uint64_t armed_at_ns;  /* the source's sampled_until_ns when the timer was last set */
};

/* A signal may arrive after its timer was deleted, so these are reused and never freed. */
struct thread_timers {
    struct sample_timer of[SAMPLE_KIND_COUNT];
    uint64_t first_cpu_ns;
    bool lacks_timer;
    bool is_pooled; /* whether time after its last sample goes to the pools */
    struct thread_timers *next_unused;
};

static struct {
    bool running;
    struct thread_timers *unused;
    int64_t spare_timers; /* how many more may be made */
    uint64_t
        accounted_ns; /* process CPU time before the start, and that of threads that are done */
    uint64_t tick_ns; /* the kernel's, or 0 if it does not tell */
    pid_t main_tid;
    struct time_pool pools[SAMPLE_KIND_COUNT];
} timers;

static bool lock_if_running(void)
{
    if (!threads_lock())
        return false;
    if (timers.running)
        return true;
    threads_unlock();
    return false;
}

bool timers_are_running(void)
{
    return timers.running;
}

/* The clock whose time a sample of that kind stands for. */
static clockid_t clock_of(pid_t tid, enum sample_kind kind)
{
    return kind == SAMPLE_CPU ? clock_of_thread(tid) : CLOCK_MONOTONIC;
}

static uint32_t hertz_of(enum sample_kind kind)
{
    return kind == SAMPLE_CPU ? settings.sample_hertz : settings.wall_sample_hertz;
}

static uint64_t period_of(enum sample_kind kind)
{
    return NS_PER_SECOND / hertz_of(kind);
}

/* The first sample is at a scattered point of the period. */
static void rearm(struct sample_timer *timer)
{
    struct sample_source *source = &timer->source;
    uint64_t period = period_of(source->kind);
    timer->armed_at_ns = source->sampled_until_ns;
    uint64_t first = 1 + (id_map_hash((uint64_t)source->tid + timer->armed_at_ns) >> 32) % period;
    timers.pools[source->kind].band_limit_ns = (int64_t)(2 * period + POOL_ALLOWANCE_NS);
    source->period_ns = period;
    source->phase_ns = period - first;
    source->tick_ns = timer->wants_every_tick ? timers.tick_ns : 0;
    if (source->tick_ns) {
        first = 1;
        period = EVERY_TICK_INTERVAL_NS;
    }
    timer->is_ticking =
        is_recording(source->kind == SAMPLE_CPU ? FEATURE_SAMPLE : FEATURE_WALL_SAMPLE);
    timer_settime(
        timer->id, 0,
        &(struct itimerspec){clock_timespec(period), clock_timespec(timer->is_ticking ? first : 0)},
        NULL);
}

static bool create_timer(struct sample_timer *timer)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TIMER_SIGNAL,
                             .sigev_value.sival_ptr = &timer->source,
                             ._sigev_un._tid = timer->source.tid};
    if (timers.spare_timers <= 0 ||
        timer_create(clock_of_thread(timer->source.tid), &event, &timer->id) != 0)
        return false;
    timers.spare_timers--;
    rearm(timer);
    return true;
}

static struct thread_timers *take_unused(void)
{
    struct thread_timers *taken = timers.unused;
    if (taken) {
        timers.unused = taken->next_unused;
        return taken;
    }
    taken = calloc(1, sizeof *taken);
    if (taken)
        taken->of[SAMPLE_WALL].source.kind = SAMPLE_WALL;
    return taken;
}

/* The signal handler may run between the stores, and copies nothing while the upper end is 0. */
void timers_set_stack(struct thread *thread, struct address_range stack)
{
    size_t quarter = (stack.end - stack.start) / 4;
    for (int kind = 0; kind < SAMPLE_KIND_COUNT; kind++) {
        struct sample_source *source = &thread->timers->of[kind].source;
        source->stack_high = 0;
        source->stack_low = stack.start + (quarter < GUARD_ALLOWANCE ? quarter : GUARD_ALLOWANCE);
        source->stack_high = stack.end;
    }
}

static void start_sampling(struct thread *thread)
{
    if (thread->kind != THREAD_OF_PROGRAM && thread->kind != THREAD_DISCOVERED)
        return;
    struct thread_timers *own = thread->timers = take_unused();
    if (!own)
        return;
    own->lacks_timer = false;
    /* Only a thread that starts during the recording may be a short one. The time of the others,
     * and of the main thread, stays their own. */
    own->is_pooled =
        timers.running && thread->kind == THREAD_OF_PROGRAM && thread->tid != timers.main_tid;
    timers_set_stack(thread, (struct address_range){thread->stack.low, thread->stack.high});

    for (enum sample_kind kind = 0; kind < SAMPLE_KIND_COUNT; kind++) {
        struct sample_timer *timer = &own->of[kind];
        struct sample_source *source = &timer->source;
        source->thread = thread->id;
        source->mark = &thread->operation.mark;
        /* By the wall clock, a collector's thread is mostly just waiting. */
        source->fixed_activity =
            thread->only_collects && kind == SAMPLE_CPU ? ACTIVITY_COLLECTION : ACTIVITY_OTHER;
        source->held.waited_ns = 0;
        source->missed_ns = source->running_ns = source->asleep_at_cpu_ns = 0;
        source->sampled_until_ns = clock_ns(clock_of(thread->tid, kind));
        if (kind == SAMPLE_CPU)
            own->first_cpu_ns = source->sampled_until_ns;
        source->pool = own->is_pooled && hertz_of(kind) ? &timers.pools[kind] : NULL;
        source->tid = thread->tid;
        timer->wants_every_tick = source->is_new = own->is_pooled;
        timer->exists = hertz_of(kind) && create_timer(timer);
        if (hertz_of(kind) && !timer->exists) {
            own->lacks_timer = true;
            source->pool = NULL;
        }
    }
}

struct sample_source *timers_any_source(const struct thread *thread)
{
    for (int kind = 0; thread->timers && kind < SAMPLE_KIND_COUNT; kind++)
        if (thread->timers->of[kind].exists)
            return &thread->timers->of[kind].source;
    return NULL;
}

void timers_put_thread_in_log(struct thread *thread)
{
    if (thread->kind != THREAD_DISCOVERED || thread->is_in_log || !epoch_lock())
        return;
    thread->is_in_log = true;
    epoch_unlock_after(threads_write_row(thread));
}

/* Returns how much of the time after a thread's last sample other threads' samples may stand for. A
 * longer stretch than the timer explains has escaped the ticks, and nothing is known about it. */
static uint64_t poolable_part(const struct thread_timers *own, enum sample_kind kind, uint64_t ns)
{
    if (!own->is_pooled || !own->of[kind].exists || !own->of[kind].is_ticking)
        return 0;
    uint64_t limit_ns = period_of(kind) + 2 * LONGEST_TICK_NS;
    return ns < limit_ns ? ns : limit_ns;
}

/* Pools what an ending thread's samples have not covered. Returns the CPU time that is left. */
static uint64_t pool_last_stretch(struct thread_timers *own, uint64_t age_ns, uint64_t rest_ns)
{
    uint64_t running_ns = own->of[SAMPLE_WALL].source.running_ns;
    time_pool_add(&timers.pools[SAMPLE_WALL], GROWN_AGE_NS,
                  poolable_part(own, SAMPLE_WALL, running_ns));
    uint64_t pooled_ns = poolable_part(own, SAMPLE_CPU, rest_ns);
    return rest_ns - pooled_ns +
           time_pool_add_span(&timers.pools[SAMPLE_CPU], age_ns, age_ns + pooled_ns);
}

/* A discovered thread without a sample may be one of the runtime's, caught just before it attached
 * or after it left. It stays out of the log, and its time is in the process's remainder. */
static void report_unsampled(struct thread *thread)
{
    struct thread_timers *own = thread->timers;
    struct sample_source *cpu = &own->of[SAMPLE_CPU].source;
    uint64_t now = settings.sample_hertz ? clock_ns(clock_of(thread->tid, SAMPLE_CPU)) : 0;
    uint64_t until = atomic_exchange(&cpu->sampled_until_ns, UINT64_MAX);
    if (thread->kind == THREAD_DISCOVERED && !thread->is_in_log && until == own->first_cpu_ns)
        return;
    timers_put_thread_in_log(thread);
    uint64_t rest_ns = now > until ? now - until : 0;
    timers.accounted_ns += until + rest_ns - own->first_cpu_ns;
    uint64_t cpu_ns = cpu->missed_ns + pool_last_stretch(own, until, rest_ns);
    uint64_t wall_ns = own->of[SAMPLE_WALL].source.missed_ns;
    if (cpu_ns || wall_ns || own->lacks_timer)
        SHARED_WRITE(clock_ticks(), unsampled, .thread = thread->id, .cpu_ns = cpu_ns,
                     .wall_ns = wall_ns, .lacked_timer = own->lacks_timer);
}

static void stop_sampling(struct thread *thread)
{
    struct thread_timers *own = thread->timers;
    if (!own)
        return;
    for (int kind = 0; kind < SAMPLE_KIND_COUNT; kind++) {
        own->of[kind].source.tid = 0;
        if (own->of[kind].exists && timer_delete(own->of[kind].id) == 0)
            timers.spare_timers++;
    }
    report_unsampled(thread);
    thread->timers = NULL;
    own->next_unused = timers.unused;
    timers.unused = own;
}

void timers_count_spare(void)
{
    struct signal_quota quota = process_signal_quota();
    timers.spare_timers = (int64_t)(quota.limit / SIGNAL_QUOTA_SHARE) - (int64_t)quota.used;
}

/* The coarse clock advances at each tick. A sandbox that imitates Linux may have no such thing. */
static uint64_t find_tick(void)
{
    struct timespec step = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &step);
    uint64_t ns = step.tv_sec == 0 ? (uint64_t)step.tv_nsec : 0;
    return ns >= SHORTEST_TICK_NS && ns <= LONGEST_TICK_NS ? ns : 0;
}

void timers_start(void)
{
    if (!threads_lock())
        return;
    timers_count_spare();
    timers.accounted_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    timers.tick_ns = find_tick();
    timers.main_tid = getpid();
    for (int kind = 0; kind < SAMPLE_KIND_COUNT; kind++)
        time_pool_empty(&timers.pools[kind]);
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        start_sampling(thread);
    timers.running = true;
    threads_set_hooks((struct thread_hooks){start_sampling, stop_sampling});
    threads_unlock();
}

void timers_stop(void)
{
    if (!lock_if_running())
        return;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        stop_sampling(thread);
    /* The remaining CPU time is from threads that were found late or never, from our own, and from
     * the pool. */
    timers.accounted_ns -= (uint64_t)time_pool_empty(&timers.pools[SAMPLE_CPU]);
    uint64_t used_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (settings.sample_hertz && used_ns > timers.accounted_ns)
        SHARED_WRITE(clock_ticks(), unsampled, .cpu_ns = used_ns - timers.accounted_ns);
    threads_set_hooks((struct thread_hooks){0});
    timers.running = false;
    threads_unlock();
}

void timers_release(void)
{
    if (!threads_lock())
        return;
    for (struct thread_timers *unused = timers.unused; unused; unused = unused->next_unused) {
        struct sample_source *wall = &unused->of[SAMPLE_WALL].source;
        free(wall->last_asleep);
        wall->last_asleep = NULL;
    }
    threads_unlock();
}

static void each_timer(void (*visit)(struct sample_timer *timer))
{
    if (!lock_if_running())
        return;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        for (int kind = 0; thread->timers && kind < SAMPLE_KIND_COUNT; kind++)
            if (thread->timers->of[kind].exists)
                visit(&thread->timers->of[kind]);
    threads_unlock();
}

/* The first sample after a stop must not stand for the time of the stop. */
static void skip_stopped_time(struct sample_source *source)
{
    uint64_t now = clock_ns(clock_of(source->tid, source->kind));
    uint64_t before = atomic_exchange(&source->sampled_until_ns, now);
    if (source->kind == SAMPLE_CPU && now > before)
        source->missed_ns += now - before;
    source->running_ns = 0;
}

static void follow_switches(struct sample_timer *timer)
{
    if (!timer->is_ticking)
        skip_stopped_time(&timer->source);
    rearm(timer);
}

void timers_follow_switches(void)
{
    each_timer(follow_switches);
}

static void shift_phase(struct sample_timer *timer)
{
    const struct sample_source *source = &timer->source;
    bool has_run = source->sampled_until_ns != timer->armed_at_ns && !source->asleep_at_cpu_ns;
    if (!timer->is_ticking || !has_run)
        return;
    if (!source->pool)
        timer->wants_every_tick = false;
    rearm(timer);
}

void timers_shift_phase(void)
{
    each_timer(shift_phase);
}

void timers_each_wall_source(void (*visit)(struct sample_source *source))
{
    if (!lock_if_running())
        return;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->timers)
            visit(&thread->timers->of[SAMPLE_WALL].source);
    threads_unlock();
}
