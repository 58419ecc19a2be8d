#include "profiler/sampling/timers.h"

#include "profiler/base/process.h"
#include "profiler/core/epoch.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/timer_signal.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Runtimes protect pages at the low end of a stack, and the handler must not read those. */
enum {
    GUARD_ALLOWANCE = 64 << 10
};

/* Each timer holds one of the user's pending signals (`ulimit -i`), and without those the runtimes
 * cannot stop a thread. So none is made once the user's processes hold this part of them. */
enum {
    SIGNAL_QUOTA_SHARE = 4
};

struct timed_thread {
    pid_t tid;
    struct sample_source sources[SAMPLE_KIND_COUNT];
    timer_t timers[SAMPLE_KIND_COUNT];
    bool armed[SAMPLE_KIND_COUNT];
    bool ticking[SAMPLE_KIND_COUNT];
    uint64_t wound_at_ns[SAMPLE_KIND_COUNT]; /* how far it was sampled by then */
    uint64_t first_cpu_ns;
    bool lacks_timer;
    bool discovered;
    bool introduced;
    bool seen; /* in the latest search */
    char name[PROCESS_THREAD_NAME_SIZE];
    struct timed_thread *next;
    struct timed_thread *next_unused;
};

/* The lock is taken before the epoch lock. */
static struct {
    pthread_mutex_t lock;
    atomic_bool running;
    void *by_tid; /* a tsearch() tree of those in use */
    struct timed_thread *all;
    struct timed_thread *unused;
    int64_t spare_timers;  /* how many more may be made */
    uint64_t accounted_ns; /* process CPU time before the start, and that of dropped threads */
} timers = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool lock(void)
{
    if (!timers.running)
        return false;
    pthread_mutex_lock(&timers.lock);
    if (!timers.running)
        pthread_mutex_unlock(&timers.lock);
    return timers.running;
}

static int compare_tids(const void *a, const void *b)
{
    return *(const pid_t *)a - *(const pid_t *)b;
}

static struct timed_thread *find(pid_t tid)
{
    struct timed_thread **node = tfind(&tid, &timers.by_tid, compare_tids);
    return node ? *node : NULL;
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

/* The first tick is at a scattered point of the period, so that short threads have their chance. */
static void wind(struct timed_thread *thread, enum sample_kind kind)
{
    uint64_t period = NS_PER_SECOND / hertz_of(kind);
    thread->wound_at_ns[kind] = thread->sources[kind].sampled_until_ns;
    uint64_t first =
        1 + (id_map_hash((uint64_t)thread->tid + thread->wound_at_ns[kind]) >> 32) % period;
    thread->ticking[kind] = is_recording(kind == SAMPLE_CPU ? FEATURE_SAMPLE : FEATURE_WALL_SAMPLE);
    timer_settime(thread->timers[kind], 0,
                  &(struct itimerspec){clock_timespec(period),
                                       clock_timespec(thread->ticking[kind] ? first : 0)},
                  NULL);
}

static bool arm(struct timed_thread *thread, enum sample_kind kind)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TIMER_SIGNAL,
                             .sigev_value.sival_ptr = &thread->sources[kind],
                             ._sigev_un._tid = thread->tid};
    if (timers.spare_timers <= 0 ||
        timer_create(clock_of_thread(thread->tid), &event, &thread->timers[kind]) != 0)
        return false;
    timers.spare_timers--;
    wind(thread, kind);
    return true;
}

static struct timed_thread *take_unused(void)
{
    struct timed_thread *thread = timers.unused;
    if (thread) {
        timers.unused = thread->next_unused;
    } else if ((thread = calloc(1, sizeof *thread))) {
        thread->sources[SAMPLE_WALL].kind = SAMPLE_WALL;
        thread->next = timers.all;
        timers.all = thread;
    }
    return thread;
}

static void set_stack(struct timed_thread *thread, struct address_range stack)
{
    size_t quarter = (stack.end - stack.start) / 4;
    for (int kind = 0; kind < SAMPLE_KIND_COUNT; kind++) {
        thread->sources[kind].stack_high = 0;
        thread->sources[kind].stack_low =
            stack.start + (quarter < GUARD_ALLOWANCE ? quarter : GUARD_ALLOWANCE);
        thread->sources[kind].stack_high = stack.end;
    }
}

static struct timed_thread *add(pid_t tid, uint32_t id, struct address_range stack,
                                enum doing doing)
{
    struct timed_thread *thread = take_unused();
    if (!thread)
        return NULL;
    thread->tid = tid;
    tsearch(thread, &timers.by_tid, compare_tids);
    thread->lacks_timer = thread->discovered = false;
    thread->introduced = thread->seen = true;
    set_stack(thread, stack);

    for (enum sample_kind kind = 0; kind < SAMPLE_KIND_COUNT; kind++) {
        struct sample_source *source = &thread->sources[kind];
        source->thread = id;
        source->always_doing = kind == SAMPLE_CPU ? doing : DOING_OTHER; /* or it is just waiting */
        source->missed_ns = source->running_ns = source->asleep_at_cpu_ns = 0;
        source->sampled_until_ns = clock_ns(clock_of(tid, kind));
        if (kind == SAMPLE_CPU)
            thread->first_cpu_ns = source->sampled_until_ns;
        source->tid = tid;
        thread->armed[kind] = hertz_of(kind) && arm(thread, kind);
        thread->lacks_timer |= hertz_of(kind) && !thread->armed[kind];
    }
    return thread;
}

static void introduce(struct timed_thread *thread)
{
    if (!thread->introduced)
        SHARED_WRITE(clock_ticks(), thread, .thread = thread->sources[0].thread,
                     .tid = (uint64_t)thread->tid, .name = thread->name);
    thread->introduced = true;
}

/* A discovered thread without a sample may be one of the runtime's, caught just before it attached
 * or after it left. It stays out of the log, and its time is in the process's remainder. */
static void report_unsampled(struct timed_thread *thread)
{
    struct sample_source *cpu = &thread->sources[SAMPLE_CPU];
    uint64_t now = settings.sample_hertz ? clock_ns(clock_of(thread->tid, SAMPLE_CPU)) : 0;
    uint64_t until = atomic_exchange(&cpu->sampled_until_ns, UINT64_MAX);
    if (!thread->introduced && until == thread->first_cpu_ns)
        return;
    introduce(thread);
    uint64_t rest_ns = now > until ? now - until : 0;
    timers.accounted_ns += until + rest_ns - thread->first_cpu_ns;
    const struct sample_source *wall = &thread->sources[SAMPLE_WALL];
    SHARED_WRITE(clock_ticks(), unsampled, .thread = cpu->thread,
                 .cpu_ns = cpu->missed_ns + rest_ns, .wall_ns = wall->missed_ns,
                 .lacked_timer = thread->lacks_timer);
}

static void drop(struct timed_thread *thread)
{
    for (int kind = 0; kind < SAMPLE_KIND_COUNT; kind++) {
        thread->sources[kind].tid = 0;
        if (thread->armed[kind])
            timers.spare_timers += timer_delete(thread->timers[kind]) == 0;
    }
    report_unsampled(thread);
    tdelete(thread, &timers.by_tid, compare_tids);
    thread->tid = 0;
    thread->next_unused = timers.unused;
    timers.unused = thread;
}

static void count_spare_timers(void)
{
    struct signal_quota quota = process_signal_quota();
    timers.spare_timers = (int64_t)(quota.limit / SIGNAL_QUOTA_SHARE) - (int64_t)quota.used;
}

void timers_start(void)
{
    count_spare_timers();
    timers.accounted_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    timers.running = true;
}

void timers_abandon(void)
{
    timers.running = false;
}

void timers_stop(void)
{
    if (!lock())
        return;
    for (struct timed_thread *thread = timers.all; thread; thread = thread->next)
        if (thread->tid)
            drop(thread);
    /* The rest is that of threads before they were found, or that never were, and our own. */
    uint64_t used_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (settings.sample_hertz && used_ns > timers.accounted_ns)
        SHARED_WRITE(clock_ticks(), unsampled, .cpu_ns = used_ns - timers.accounted_ns);
    timers.running = false;
    pthread_mutex_unlock(&timers.lock);
}

/* The first sample after a stop must not stand for the time of the stop. */
static void pass_over_stop(struct timed_thread *thread, enum sample_kind kind)
{
    struct sample_source *source = &thread->sources[kind];
    uint64_t now = clock_ns(clock_of(thread->tid, kind));
    uint64_t before = atomic_exchange(&source->sampled_until_ns, now);
    if (kind == SAMPLE_CPU && now > before)
        source->missed_ns += now - before;
    source->running_ns = 0;
}

void timers_follow_switches(void)
{
    if (!lock())
        return;
    for (struct timed_thread *thread = timers.all; thread; thread = thread->next) {
        for (enum sample_kind kind = 0; thread->tid && kind < SAMPLE_KIND_COUNT; kind++) {
            if (!thread->armed[kind])
                continue;
            if (!thread->ticking[kind])
                pass_over_stop(thread, kind);
            wind(thread, kind);
        }
    }
    pthread_mutex_unlock(&timers.lock);
}

void timers_each_wall_source(void (*visit)(struct sample_source *source))
{
    if (!lock())
        return;
    for (struct timed_thread *thread = timers.all; thread; thread = thread->next)
        if (thread->tid)
            visit(&thread->sources[SAMPLE_WALL]);
    pthread_mutex_unlock(&timers.lock);
}

static bool has_run(const struct timed_thread *thread, enum sample_kind kind)
{
    const struct sample_source *source = &thread->sources[kind];
    return source->sampled_until_ns != thread->wound_at_ns[kind] && !source->asleep_at_cpu_ns;
}

void timers_break_step(void)
{
    if (!lock())
        return;
    for (struct timed_thread *thread = timers.all; thread; thread = thread->next)
        for (enum sample_kind kind = 0; thread->tid && kind < SAMPLE_KIND_COUNT; kind++)
            if (thread->armed[kind] && thread->ticking[kind] && has_run(thread, kind))
                wind(thread, kind);
    pthread_mutex_unlock(&timers.lock);
}

void timers_restate(void)
{
    if (!lock())
        return;
    for (struct timed_thread *thread = timers.all; thread; thread = thread->next) {
        if (thread->tid && thread->discovered && thread->introduced) {
            thread->introduced = false;
            introduce(thread);
        }
    }
    pthread_mutex_unlock(&timers.lock);
}

uint32_t timers_discovered_id(void)
{
    if (!epochs_running() || !lock()) /* the child of a raw fork may find the lock held */
        return 0;
    const struct timed_thread *thread = find(gettid());
    uint32_t id = thread && thread->discovered ? thread->sources[0].thread : 0;
    pthread_mutex_unlock(&timers.lock);
    return id;
}

void timers_add_self(uint32_t thread, struct address_range stack)
{
    int host_errno = errno;
    if (lock()) {
        struct timed_thread *discovered = find(gettid());
        if (discovered)
            drop(discovered);
        add(gettid(), thread, stack, DOING_OTHER);
        pthread_mutex_unlock(&timers.lock);
    }
    errno = host_errno;
}

void timers_remove_self(void)
{
    if (!lock())
        return;
    struct timed_thread *thread = find(gettid());
    if (thread)
        drop(thread);
    pthread_mutex_unlock(&timers.lock);
}

static void discover(pid_t tid, const char *collector_name)
{
    struct timed_thread *thread = find(tid);
    char name[PROCESS_THREAD_NAME_SIZE];
    if (thread) {
        thread->seen = true;
    } else if (process_thread_name(tid, name) &&
               strncmp(name, "logprof-", strlen("logprof-")) != 0) {
        bool collects = collector_name && fnmatch(collector_name, name, FNM_EXTMATCH) == 0;
        thread = add(tid, epoch_new_thread_id(), (struct address_range){0},
                     collects ? DOING_COLLECTION : DOING_OTHER);
        if (thread) {
            thread->discovered = true;
            thread->introduced = false;
            memcpy(thread->name, name, sizeof name);
        }
    }
}

void timers_discover(const char *collector_name)
{
    DIR *tasks = opendir("/proc/self/task");
    if (tasks && lock()) {
        count_spare_timers();
        for (const struct dirent *task; (task = readdir(tasks));)
            if (task->d_name[0] != '.')
                discover((pid_t)strtol(task->d_name, NULL, 10), collector_name);
        for (struct timed_thread *thread = timers.all; thread; thread = thread->next) {
            if (thread->tid && thread->discovered && !thread->seen)
                drop(thread);
            thread->seen = false;
        }
        pthread_mutex_unlock(&timers.lock);
    }
    if (tasks)
        closedir(tasks);
}

static void keep_if_stack(struct address_range mapping, const char *rest, void *data)
{
    (void)rest;
    struct address_range *stack = data; /* from the stack pointer to the thread pointer */
    if (mapping.start <= stack[0].start && stack[0].start < stack[0].end &&
        stack[0].end < mapping.end)
        stack[1] = (struct address_range){mapping.start, stack[0].end};
}

/* If nothing is found, a range that holds no frame saves searching again. */
static void find_stack(struct timed_thread *thread, const struct raw_sample *sample)
{
    struct address_range stack[] = {{sample->at.sp, sample->thread_pointer}, {1, 1}};
    process_each_mapping(keep_if_stack, stack);
    set_stack(thread, stack[1]);
}

void timers_acquaint(const struct raw_sample *sample)
{
    if (sample->source->stack_high || !lock())
        return;
    struct timed_thread *thread = find(sample->source->tid);
    if (thread && thread->sources[0].thread == sample->thread) {
        if (sample->state == THREAD_RUNNING)
            find_stack(thread, sample);
        introduce(thread);
    }
    pthread_mutex_unlock(&timers.lock);
}
