#include "profiler/sampling/sampler.h"

#include "profiler/base/array.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/message.h"
#include "profiler/core/operation_mark.h"
#include "profiler/options/settings.h"
#include "profiler/runtime/runtime_guard.h"
#include "profiler/sampling/closed_libraries.h"
#include "profiler/sampling/discovery.h"
#include "profiler/sampling/lock_holders.h"
#include "profiler/sampling/timer_signal.h"
#include "profiler/sampling/timers.h"
#include "profiler/sampling/walk.h"
#include "profiler/sampling/wall_clock.h"

#include <stdlib.h>
#include <string.h>

/* A batch finds the tables in the cache, where single samples would not. */
#define DRAIN_INTERVAL_NS (250 * NS_PER_MS)
#define DISCOVERY_INTERVAL_NS (2 * DRAIN_INTERVAL_NS)
#define CATCH_UP_LIMIT_NS (100 * NS_PER_MS)
#define FINISH_LIMIT_NS (3 * NS_PER_SECOND)
#define NAP_NS (NS_PER_MS / 10)

static void run_sampler(void);

static struct {
    struct helper_thread thread;
    struct runtime_guard guard;
    uint32_t *frames; /* scratch for walk_sample() */
    uint32_t frames_capacity;
    uint64_t start_ticks;
    _Atomic(const char *) collector_threads;
    _Atomic uint64_t stuck_at; /* one more than the position from which a wait last ran out */
    atomic_bool running;
} sampler = {.thread = {.name = "logprof-sampler", .run = run_sampler}};

/* The sample whose stack stands for SAMPLE's. */
static const struct raw_sample *with_stack(const struct raw_sample *sample)
{
    struct sample_source *source = sample->source;
    if (sample->state == THREAD_ASLEEP) {
        free(source->last_asleep);
        source->last_asleep = malloc(sample->size);
        if (source->last_asleep)
            memcpy(source->last_asleep, sample, sample->size);
    }
    return sample->state == THREAD_STILL_ASLEEP && source->last_asleep ? source->last_asleep
                                                                       : sample;
}

static union open_wait known_wait_in(const struct raw_sample *sample)
{
    union open_wait wait;
    memcpy(&wait, sample->stack, sizeof wait);
    return wait;
}

static enum holder_state state_of_holder(const struct raw_sample *sample)
{
    if (sample->state == THREAD_IN_KNOWN_WAIT && known_wait_in(sample).class)
        return HOLDER_WAITING_FOR_LOCK;
    return sample->state == THREAD_RUNNING ? HOLDER_RUNNING : HOLDER_BLOCKED;
}

/* The wait's ids are void if the epoch has changed since. */
static uint32_t stack_of_known_wait(const struct thread *self, const struct raw_sample *sample)
{
    union open_wait wait = known_wait_in(sample);
    return open_wait_is_of(wait, self->epoch) ? wait.stack : STACK_CUT;
}

static void write_sample(const struct runtime *runtime, const struct raw_sample *sample)
{
    uint32_t max_frames = settings.max_frames; /* which the program may change */
    uint32_t *frames = array_reserve(sampler.frames, &sampler.frames_capacity,
                                     (size_t)max_frames + 1, sizeof *frames);
    if (!frames) {
        count_lost_event();
        return;
    }
    sampler.frames = frames;
    if (!sample->trigger && !sample->lock) {
        discovery_note_sample(sample);
        if (sample->state == THREAD_RUNNING && sample->weight_ns == 0)
            return;
    }
    const struct raw_sample *walked = sample->lock ? sample : with_stack(sample);
    for (struct thread *self = thread_ready(); self; self = thread_retry(self)) {
        uint32_t stack = sample->state == THREAD_IN_KNOWN_WAIT
                             ? stack_of_known_wait(self, sample)
                             : walk_sample(self, runtime, walked, frames, max_frames);
        const struct operation_mark *mark = &sample->mark;
        uint32_t route = name_id(self, mark->route);
        if (!stack || (mark->route && !route))
            continue;
        if (sample->trigger)
            THREAD_WRITE(self, sample->ticks, gc_trigger, .thread = sample->thread, .stack = stack,
                         .trigger = sample->trigger);
        else if (sample->lock)
            THREAD_WRITE(self, sample->ticks, lock_holder, .thread = sample->thread, .stack = stack,
                         .lock = sample->lock, .waited_ns = sample->weight_ns,
                         .state = state_of_holder(sample));
        else if (sample->source->kind == SAMPLE_CPU)
            THREAD_WRITE(self, sample->ticks, sample, .thread = sample->thread, .stack = stack,
                         .cpu_ns = sample->weight_ns, .operation = mark->operation, .route = route,
                         .trace = mark->trace, .resumed = mark->resumed);
        else
            THREAD_WRITE(self, sample->ticks, wall_sample, .thread = sample->thread, .stack = stack,
                         .wall_ns = sample->weight_ns, .operation = mark->operation, .route = route,
                         .trace = mark->trace, .resumed = mark->resumed);
        return;
    }
}

/* A sample from before the start was still being taken as the last recording ended. */
static void drain(void)
{
    uint64_t end = capture_taken();
    closed_libraries_begin_batch(sampler_catch_up);
    for (const struct raw_sample *sample; capture_consumed() < end && (sample = capture_peek());) {
        if (sample->ticks >= sampler.start_ticks) {
            write_sample(runtime_guard_enter(&sampler.guard), sample);
            runtime_guard_leave(&sampler.guard);
        }
        capture_pop(sample);
    }
    capture_rewind();
}

static bool should_go_on(void)
{
    return !helper_thread_should_end(&sampler.thread) && epochs_running();
}

static void run_sampler(void)
{
    thread_ready(); /* its stream's clock starts now, and must be behind every sample's time */
    closed_libraries_begin_batch(sampler_catch_up);
    uint64_t next_discovery = clock_ns(CLOCK_MONOTONIC) + DRAIN_INTERVAL_NS;
    while (should_go_on()) {
        capture_wait(lock_holders_next_look(clock_ns(CLOCK_MONOTONIC) + DRAIN_INTERVAL_NS));
        lock_holders_look();
        /* Attaching to the runtime waits for a collection, which may wait for a thread in
         * sampler_catch_up(). So it is done at once, before the program has code to free. */
        runtime_guard_enter(&sampler.guard);
        runtime_guard_leave(&sampler.guard);
        drain();
        timer_signal_keep();
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        if (now >= next_discovery && should_go_on()) {
            timers_shift_phase();
            discovery_search(sampler.collector_threads);
            next_discovery = now + DISCOVERY_INTERVAL_NS;
        }
    }
    timers_stop();
    drain();
    lock_holders_stop();
}

void sampler_start(void)
{
    if (!settings.sample_hertz && !settings.wall_sample_hertz)
        return;
    sampler.start_ticks = clock_ticks();
    if (!capture_start() || helper_thread_start(&sampler.thread) != 0) {
        message("there is no thread or memory for sampling, so it is off");
        SHARED_WRITE(clock_ticks(), notice, .text = "sampling could not be started");
        return;
    }
    timers_start();
    wall_clock_start();
    lock_holders_start();
    sampler.running = true;
}

bool sampler_is_running(void)
{
    return sampler.running;
}

/* Gives up once the sampler has finished no sample for LIMIT_NS. */
static bool wait_until(bool (*condition)(uint64_t), uint64_t argument, uint64_t limit_ns)
{
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + limit_ns;
    for (uint64_t consumed = capture_consumed(); !condition(argument);) {
        if (capture_consumed() != consumed) {
            consumed = capture_consumed();
            deadline = clock_ns(CLOCK_MONOTONIC) + limit_ns;
        }
        if (!epochs_running() || clock_ns(CLOCK_MONOTONIC) > deadline)
            return false;
        capture_wake();
        clock_sleep(NAP_NS);
    }
    return true;
}

static bool has_consumed(uint64_t position)
{
    return capture_consumed() >= position;
}

static bool has_left_runtime(uint64_t unused)
{
    (void)unused;
    return !sampler.guard.in_use;
}

static bool is_done(uint64_t unused)
{
    (void)unused;
    return !helper_thread_is_running(&sampler.thread);
}

/* The sampler may be waiting for the caller, by way of a lock in the runtime. A thread that frees
 * a thousand methods must then not wait for each. */
void sampler_catch_up(void)
{
    uint64_t next = capture_consumed() + 1;
    if (sampler.running && sampler.stuck_at != next &&
        !wait_until(has_consumed, capture_taken(), CATCH_UP_LIMIT_NS))
        sampler.stuck_at = next;
}

void sampler_name_collector_threads(const char *pattern)
{
    sampler.collector_threads = pattern;
}

void sampler_use_runtime(const struct runtime *runtime)
{
    sampler.guard.runtime = runtime;
    if (capture_consumed() > 0) /* precompiled code may have been taken for native */
        epoch_forget_all();
    if (sampler.running)
        capture_wake();
}

void sampler_leave_runtime(void)
{
    if (sampler.running)
        wait_until(has_consumed, capture_taken(), FINISH_LIMIT_NS);
    sampler.guard.runtime = NULL;
    wait_until(has_left_runtime, 0, FINISH_LIMIT_NS);
}

void sampler_stop(void)
{
    if (!atomic_exchange(&sampler.running, false))
        return;
    wall_clock_stop();
    helper_thread_ask_to_end(&sampler.thread);
    if (!wait_until(is_done, 0, FINISH_LIMIT_NS))
        count_lost_event();
}

bool sampler_release(void)
{
    timers_stop(); /* in case the sampler's thread is stuck */
    if (helper_thread_is_running(&sampler.thread))
        capture_wake();
    if (!helper_thread_join(&sampler.thread) || !wall_clock_release())
        return false;
    timers_release();
    discovery_forget_threads();
    return true;
}
