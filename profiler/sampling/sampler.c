#include "profiler/sampling/sampler.h"

#include "format/mlpd/mlpd.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/message.h"
#include "profiler/options/settings.h"
#include "profiler/runtime/runtime_guard.h"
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

static struct {
    pthread_t thread;
    uint32_t *frames;
    struct runtime_loan loan;
    _Atomic(const char *) collector_name;
    _Atomic uint64_t stuck_at; /* one more than the position from which a wait last ran out */
    atomic_bool running;
    atomic_bool finishing;
    atomic_bool done;
} sampler;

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

static void write_sample(const struct runtime *runtime, const struct raw_sample *sample)
{
    timers_acquaint(sample);
    const struct raw_sample *walked = with_stack(sample);
    for (struct thread *self = thread_ready(); self; self = thread_retry(self)) {
        uint32_t stack = walk_sample(self, runtime, walked, sampler.frames);
        if (!stack)
            continue;
        if (sample->source->kind == SAMPLE_CPU)
            THREAD_WRITE(self, sample->ticks, sample, .thread = sample->thread, .stack = stack,
                         .cpu_ns = sample->weight_ns);
        else
            THREAD_WRITE(self, sample->ticks, wall_sample, .thread = sample->thread, .stack = stack,
                         .wall_ns = sample->weight_ns);
        return;
    }
}

static void drain(void)
{
    uint64_t end = capture_taken();
    for (const struct raw_sample *sample; capture_consumed() < end && (sample = capture_peek());) {
        write_sample(loan_borrow(&sampler.loan), sample);
        loan_return(&sampler.loan);
        capture_pop(sample);
    }
    capture_rewind();
}

static void *run_sampler(void *unused)
{
    thread_attach_unlisted();
    uint64_t next_discovery = clock_ns(CLOCK_MONOTONIC) + DRAIN_INTERVAL_NS;
    while (!sampler.finishing && epochs_running()) {
        capture_wait(clock_ns(CLOCK_MONOTONIC) + DRAIN_INTERVAL_NS);
        /* Attaching waits for a collection, which may wait for a thread in sampler_catch_up().
         * So it is done at once, before the program has code to free. */
        loan_borrow(&sampler.loan);
        loan_return(&sampler.loan);
        drain();
        timer_signal_keep();
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        if (now >= next_discovery && !sampler.finishing) {
            timers_break_step();
            timers_discover(sampler.collector_name);
            next_discovery = now + DISCOVERY_INTERVAL_NS;
        }
    }
    timers_stop();
    drain();
    sampler.done = true;
    loan_outlast(&sampler.loan);
    return unused;
}

void sampler_start(void)
{
    if (!settings.sample_hertz && !settings.wall_sample_hertz)
        return;
    /* A program may raise the setting as far as stock's limit. */
    sampler.frames = calloc(settings.max_frames + MLPD_FRAME_LIMIT + 1, sizeof *sampler.frames);
    if (!sampler.frames || !capture_start() ||
        helper_thread_start(&sampler.thread, "logprof-sampler", run_sampler)) {
        message("there is no thread or memory for sampling, so it is off");
        SHARED_WRITE(clock_ticks(), notice, .text = "sampling could not be started");
        return;
    }
    pthread_detach(sampler.thread);
    timers_start();
    wall_clock_start();
    sampler.running = true;
}

/* The limit is on time in which the sampler finishes no sample. */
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
    return !sampler.loan.in_use;
}

static bool is_done(uint64_t unused)
{
    (void)unused;
    return sampler.done;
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

void sampler_name_collector_threads(const char *name)
{
    sampler.collector_name = name;
}

void sampler_use_runtime(const struct runtime *runtime)
{
    sampler.loan.offered = runtime;
    if (capture_consumed() > 0) /* precompiled code may have been taken for native */
        epoch_forget_all();
    if (sampler.running)
        capture_wake();
}

void sampler_leave_runtime(void)
{
    if (!sampler.running)
        return;
    wait_until(has_consumed, capture_taken(), FINISH_LIMIT_NS);
    sampler.loan.offered = NULL;
    wait_until(has_left_runtime, 0, FINISH_LIMIT_NS);
}

void sampler_finish(void)
{
    if (!atomic_exchange(&sampler.running, false))
        return;
    sampler.finishing = true;
    if (!wait_until(is_done, 0, FINISH_LIMIT_NS))
        pool_count_lost_event();
}
