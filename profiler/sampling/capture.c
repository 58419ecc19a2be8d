#define UNW_LOCAL_ONLY
#include "profiler/sampling/capture.h"

#include "profiler/base/clock.h"
#include "profiler/base/memory.h"
#include "profiler/core/thread.h"
#include "profiler/sampling/timer_signal.h"
#include "profiler/unwind/libunwind_setup.h"

#include <libunwind.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

enum {
    RING_SIZE = 4 << 20,
    WAKE_SIZE = RING_SIZE / 4,
    RECORD_ALIGNMENT = 256,
    TRIGGER_COPY_LIMIT = 64 << 10,
    TRIGGER_FILL_LIMIT = RING_SIZE / 2, /* a storm of collections must leave room for samples */
};
_Static_assert(sizeof(struct raw_sample) <= RECORD_ALIGNMENT, "padding needs a whole header");

/* A record is ready once it is sealed with its position, disguised so that old stack contents at
 * the same place cannot pass for it. */
#define SEAL(position) ((position) ^ UINT64_C(0xD1CEB0A75EA1ED00))

FAST_THREAD_LOCAL volatile sig_atomic_t thread_activity;
FAST_THREAD_LOCAL const volatile struct hijack *volatile thread_hijack;

static struct {
    uint8_t *bytes;
    _Atomic uint64_t taken;
    _Atomic uint64_t consumed;
    sem_t wake;
    bool has_handler;
} ring;

static struct raw_sample *record_at(uint64_t position)
{
    return (struct raw_sample *)(ring.bytes + position % RING_SIZE);
}

static void seal(uint64_t position, uint64_t size)
{
    record_at(position)->size = size;
    atomic_store_explicit(&record_at(position)->seal, SEAL(position), memory_order_release);
}

static bool take_room(uint64_t size, uint64_t *position)
{
    uint64_t start = atomic_load(&ring.taken);
    uint64_t padding;
    do {
        uint64_t until_wrap = RING_SIZE - start % RING_SIZE;
        padding = size > until_wrap ? until_wrap : 0;
        if (start + padding + size > atomic_load(&ring.consumed) + RING_SIZE)
            return false;
    } while (!atomic_compare_exchange_weak(&ring.taken, &start, start + padding + size));
    if (padding) {
        record_at(start)->source = NULL;
        seal(start, padding);
    }
    *position = start + padding;
    return true;
}

/* Without a back end only the instruction is known. libunwind reads it without taking a step. */
static struct arch_frame interrupted_frame(void *context, uintptr_t *link_register)
{
    struct arch_frame at = arch_interrupted_frame(context, link_register);
#if !ARCH_CAN_STEP
    unw_cursor_t cursor;
    unw_word_t pc;
    if (unw_init_local(&cursor, context) == 0 && unw_get_reg(&cursor, UNW_REG_IP, &pc) == 0)
        at.pc = pc;
#endif
    return at;
}

static size_t copyable_size(const struct sample_source *source, uintptr_t sp)
{
    uintptr_t high = source->stack_high;
    if (sp < source->stack_low || sp >= high || sp % sizeof sp != 0)
        return 0;
    return high - sp < STACK_COPY_LIMIT ? high - sp : STACK_COPY_LIMIT;
}

/* Copies the calling thread's stack, and what a walk needs where the runtime has altered that. */
static void copy_stack(struct raw_sample *sample)
{
    if (thread_hijack)
        sample->hijack = *thread_hijack;
    sample->fault = thread_fault;
    const uintptr_t *words = (const uintptr_t *)sample->at.sp;
    for (size_t i = 0; i < sample->stack_size / sizeof *words; i++)
        sample->stack[i] = read_stack_word(&words[i]);
}

/* Returns null, with the time counted as missed, if the ring is full. */
static struct raw_sample *begin_sample(struct sample_source *source, uint64_t weight_ns,
                                       size_t stack_size)
{
    uint64_t size = (sizeof(struct raw_sample) + stack_size + RECORD_ALIGNMENT - 1) &
                    ~(uint64_t)(RECORD_ALIGNMENT - 1);
    uint64_t position;
    if (!take_room(size, &position)) {
        source->missed_ns += weight_ns;
        return NULL;
    }
    struct raw_sample *sample = record_at(position);
    sample->position = position;
    sample->size = size;
    sample->source = source;
    sample->thread = source->thread;
    sample->trigger = 0;
    sample->lock = 0;
    sample->ticks = clock_ticks();
    sample->weight_ns = weight_ns;
    sample->stack_size = stack_size;
    sample->mark = (struct operation_mark){0};
    sample->hijack = (struct hijack){0};
    sample->fault = (struct fault){0};
    return sample;
}

static void end_sample(struct raw_sample *sample, bool is_urgent)
{
    uint64_t end = sample->position + sample->size;
    seal(sample->position, sample->size);
    if (is_urgent || end - atomic_load(&ring.consumed) > WAKE_SIZE)
        capture_wake();
}

/* Signals are fewer than ticks in a long system call, and on a busy machine. So a sample is also
 * due when much time has gathered, in the thread or in its pool. */
static bool is_sample_due(struct sample_source *source, uint64_t age_ns)
{
    uint64_t tick_ns = source->tick_ns;
    if (!tick_ns)
        return true;
    uint64_t period_ns = source->period_ns;
    uint64_t phase_ns = source->phase_ns + tick_ns;
    source->phase_ns = phase_ns % period_ns;
    const struct time_pool *pool = source->pool;
    uint64_t waiting_ns = pool ? time_pool_peek(pool, age_ns) : 0;
    return phase_ns >= period_ns || waiting_ns >= period_ns ||
           age_ns - source->sampled_until_ns >= 2 * period_ns;
}

/* The pool from which a sample at that age takes time, or null. */
static struct time_pool *pool_for_sample(struct sample_source *source, uint64_t age_ns)
{
    return age_ns < GROWN_AGE_NS ? source->pool : atomic_exchange(&source->pool, NULL);
}

static uint64_t take_cpu_weight(struct sample_source *source)
{
    uint64_t now = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!is_sample_due(source, now))
        return 0;
    uint64_t before = atomic_exchange(&source->sampled_until_ns, now);
    if (now <= before)
        return 0;
    struct time_pool *pool = pool_for_sample(source, now);
    uint64_t gap_ns = source->period_ns > source->tick_ns ? source->period_ns : source->tick_ns;
    return pool ? time_pool_weigh(pool, before, now, gap_ns) : now - before;
}

static uint64_t take_wall_weight(struct sample_source *source)
{
    uint64_t age_ns = source->pool ? clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    struct time_pool *pool = pool_for_sample(source, age_ns);
    return atomic_exchange(&source->running_ns, 0) + (pool ? time_pool_take(pool, age_ns, 0) : 0);
}

static void fill_in_interrupted(struct raw_sample *sample, struct arch_frame at,
                                uintptr_t link_register)
{
    enum activity fixed = sample->source->fixed_activity;
    sample->state = THREAD_RUNNING;
    sample->activity = fixed ? fixed : (enum activity)thread_activity;
    sample->at = at;
    sample->link_register = link_register;
    sample->thread_pointer = (uintptr_t)pthread_self();
    copy_stack(sample);
}

/* Until a thread's stack is known, a sample only shows where that is. Its time goes to the next. */
static void capture(struct sample_source *source, void *context)
{
    bool is_scouting = !source->stack_high;
    uint64_t weight_ns = is_scouting                  ? 0
                         : source->kind == SAMPLE_CPU ? take_cpu_weight(source)
                                                      : take_wall_weight(source);
    if (!weight_ns && !is_scouting)
        return;
    uintptr_t link_register;
    struct arch_frame at = interrupted_frame(context, &link_register);
    struct raw_sample *sample = begin_sample(source, weight_ns, copyable_size(source, at.sp));
    if (!sample)
        return;
    fill_in_interrupted(sample, at, link_register);
    sample->mark = shared_mark_read(&thread_state->operation.mark);
    end_sample(sample, is_scouting);
}

static void fill_in_sleeper(struct raw_sample *sample, const struct sleeper *found)
{
    sample->state = found ? THREAD_ASLEEP : THREAD_STILL_ASLEEP;
    sample->activity = ACTIVITY_OTHER;
    sample->at = found ? found->at : (struct arch_frame){0};
    sample->link_register = sample->thread_pointer = 0;
    if (found)
        memcpy(sample->stack, found->stack, found->stack_size);
}

bool capture_sleeper(struct sample_source *source, uint64_t weight_ns, const struct sleeper *found)
{
    struct raw_sample *sample = begin_sample(source, weight_ns, found ? found->stack_size : 0);
    if (!sample)
        return false;
    fill_in_sleeper(sample, found);
    sample->mark = shared_mark_read(source->mark);
    end_sample(sample, false);
    return true;
}

/* The time is not the source's own, so it must not count as missed if the ring is full. */
static struct raw_sample *begin_holder(struct sample_source *source, uint64_t lock,
                                       uint64_t waited_ns, size_t stack_size)
{
    struct raw_sample *sample = begin_sample(source, 0, stack_size);
    if (sample) {
        sample->lock = lock;
        sample->weight_ns = waited_ns;
    }
    return sample;
}

void capture_sleeping_holder(struct sample_source *source, uint64_t lock, uint64_t waited_ns,
                             const struct sleeper *found)
{
    struct raw_sample *sample = begin_holder(source, lock, waited_ns, found->stack_size);
    if (!sample)
        return;
    fill_in_sleeper(sample, found);
    end_sample(sample, false);
}

void capture_waiting_holder(struct sample_source *source, uint64_t lock, uint64_t waited_ns,
                            union open_wait wait)
{
    struct raw_sample *sample = begin_holder(source, lock, waited_ns, sizeof wait);
    if (!sample)
        return;
    sample->state = THREAD_IN_KNOWN_WAIT;
    memcpy(sample->stack, &wait, sizeof wait);
    end_sample(sample, false);
}

static void capture_running_holder(struct sample_source *source, void *context)
{
    struct held_lock *held = &source->held;
    uint64_t lock = held->waited_ns ? held->lock : 0;
    if (!lock || held->read_holder(lock) != source->tid)
        return;
    uintptr_t link_register;
    struct arch_frame at = interrupted_frame(context, &link_register);
    struct raw_sample *sample = begin_holder(source, lock, atomic_exchange(&held->waited_ns, 0),
                                             copyable_size(source, at.sp));
    if (!sample)
        return;
    fill_in_interrupted(sample, at, link_register);
    end_sample(sample, false);
}

bool capture_trigger(uint32_t number, uint32_t thread, struct arch_frame at, uintptr_t stack_high)
{
    static struct sample_source no_timer;
    if (capture_taken() > capture_consumed() + TRIGGER_FILL_LIMIT)
        return false;
    size_t size = stack_high - at.sp < TRIGGER_COPY_LIMIT ? stack_high - at.sp : TRIGGER_COPY_LIMIT;
    struct raw_sample *sample = begin_sample(&no_timer, 0, size);
    if (!sample)
        return false;
    sample->thread = thread;
    sample->trigger = number;
    sample->state = THREAD_RUNNING;
    sample->activity = ACTIVITY_OTHER;
    sample->at = at;
    sample->link_register = sample->thread_pointer = 0;
    copy_stack(sample);
    end_sample(sample, false);
    return true;
}

static void on_timer(void *value, void *context)
{
    struct sample_source *source = value;
    if (source->tid != gettid())
        return;
    capture(source, context);
    capture_running_holder(source, context);
}

static bool set_up(void)
{
    ring.bytes = memory_map_zeros(RING_SIZE);
    if (!ring.bytes)
        return false;
    sem_init(&ring.wake, 0, 0);
#if !ARCH_CAN_STEP
    unw_context_t context; /* libunwind sets itself up on first use, under a lock */
    uintptr_t link_register;
    libunwind_make_safe((const void *)unw_init_local);
    unw_getcontext(&context);
    interrupted_frame(&context, &link_register);
#endif
    return timer_signal_install(on_timer);
}

bool capture_start(void)
{
    if (!ring.bytes)
        ring.has_handler = set_up();
    return ring.has_handler;
}

void capture_wait(uint64_t deadline_ns)
{
    clock_wait(&ring.wake, deadline_ns);
}

void capture_wake(void)
{
    sem_post(&ring.wake);
}

const struct raw_sample *capture_peek(void)
{
    for (uint64_t position; (position = capture_consumed()) < capture_taken();) {
        const struct raw_sample *sample = record_at(position);
        if (atomic_load_explicit(&sample->seal, memory_order_acquire) != SEAL(position))
            return NULL;
        if (sample->source)
            return sample;
        capture_pop(sample);
    }
    return NULL;
}

void capture_pop(const struct raw_sample *sample)
{
    atomic_fetch_add(&ring.consumed, sample->size);
}

void capture_rewind(void)
{
    uint64_t position = capture_consumed();
    uint64_t wrap = (position + RING_SIZE - 1) / RING_SIZE * RING_SIZE;
    if (atomic_compare_exchange_strong(&ring.taken, &position, wrap))
        atomic_store(&ring.consumed, wrap);
}

uint64_t capture_taken(void)
{
    return atomic_load(&ring.taken);
}

uint64_t capture_consumed(void)
{
    return atomic_load(&ring.consumed);
}
