#include "profiler/sampling/lock_holders.h"

#include "profiler/core/thread.h"
#include "profiler/core/thread_registry.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/sleepers.h"
#include "profiler/sampling/timers.h"

#include <stdlib.h>

#define PERIOD_NS (10 * NS_PER_MS)
#define LEAST_DELAY_NS NS_PER_MS
#define LONGEST_DELAY_NS (250 * NS_PER_MS) /* the sampler wakes that often anyway */

enum {
    LOCKS_PER_LOOK = 32,
    LOOKS_PER_AGE = 8, /* an old wait is looked at each time that it has grown by this part */
};

/* The sampler thread's own, but for the atomic members. */
static struct {
    atomic_bool is_on;
    atomic_bool is_alerted; /* a look comes soon, so a new wait need not ask for one */
    bool is_soon;
    uint64_t due_ns; /* 0 if no thread waits */
    uint64_t last_look_ns;
    unsigned short random[3];
    struct sleeper_finder finder;
} looks = {.random = {7, 8, 9}, .finder.reads_directly = true};

/* One lock, with the waiting that a look stands for. */
struct queue {
    uint64_t lock;
    holder_reader *read_holder;
    uint64_t waited_ns;
};

struct look {
    struct queue queues[LOCKS_PER_LOOK];
    size_t count;
    uint64_t youngest_ns; /* the age of the latest wait */
};

/* Mono's own format, which has the addresses of objects, has no place for holders. */
void lock_holders_start(void)
{
    looks.is_on = !(settings.features & FEATURE_OBJECT_ADDRESSES);
}

void lock_holders_note_wait(struct thread *thread, uint64_t lock, holder_reader *read_holder)
{
    bool is_followed = lock && read_holder && looks.is_on;
    struct wanted_lock *wanted = &thread->wanted;
    atomic_store_explicit(&wanted->read_holder, is_followed ? read_holder : NULL,
                          memory_order_relaxed);
    atomic_store_explicit(&wanted->since_ns, clock_ns(CLOCK_MONOTONIC), memory_order_relaxed);
    wanted->lock = lock;
    if (is_followed && !looks.is_alerted && !atomic_exchange(&looks.is_alerted, true))
        capture_wake();
}

/* The delay is random, so as to match no rhythm of the program. */
uint64_t lock_holders_next_look(uint64_t latest_ns)
{
    if (looks.is_alerted && !looks.is_soon) {
        uint64_t spread_ns = 2 * (PERIOD_NS - LEAST_DELAY_NS);
        looks.due_ns = clock_ns(CLOCK_MONOTONIC) + LEAST_DELAY_NS +
                       (uint64_t)nrand48(looks.random) % spread_ns;
        looks.is_soon = true;
    }
    return looks.due_ns && looks.due_ns < latest_ns ? looks.due_ns : latest_ns;
}

static struct queue *queue_for(struct look *look, uint64_t lock, holder_reader *read_holder)
{
    for (size_t i = 0; i < look->count; i++)
        if (look->queues[i].lock == lock)
            return &look->queues[i];
    if (look->count == LOCKS_PER_LOOK)
        return NULL;
    look->queues[look->count] = (struct queue){.lock = lock, .read_holder = read_holder};
    return &look->queues[look->count++];
}

/* A wait that is younger than a period also stands for those that came and went unseen. */
static void find_queues(struct look *look, uint64_t now_ns)
{
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        uint64_t lock = thread->wanted.lock;
        holder_reader *read_holder = thread->wanted.read_holder;
        if (!lock || !read_holder || !thread->wait)
            continue;
        uint64_t since_ns = thread->wanted.since_ns;
        uint64_t age_ns = now_ns > since_ns ? now_ns - since_ns : 0;
        uint64_t most_ns = age_ns > 2 * PERIOD_NS ? age_ns : 2 * PERIOD_NS;
        uint64_t unseen_ns = now_ns - looks.last_look_ns;
        struct queue *queue = queue_for(look, lock, read_holder);
        if (queue)
            queue->waited_ns += unseen_ns < most_ns ? unseen_ns : most_ns;
        look->youngest_ns = age_ns < look->youngest_ns ? age_ns : look->youngest_ns;
    }
}

static void leave_to_signal(struct held_lock *held, const struct queue *queue)
{
    if (held->lock != queue->lock)
        held->waited_ns = 0;
    held->read_holder = queue->read_holder;
    held->lock = queue->lock;
    held->waited_ns += queue->waited_ns;
}

static void copy_holder(struct sample_source *source, const struct queue *queue)
{
    clockid_t cpu_clock = clock_of_thread(source->tid);
    uint64_t cpu_ns = clock_ns(cpu_clock);
    struct sleeper found;
    if (find_sleeper(&looks.finder, source, &found) &&
        queue->read_holder(queue->lock) == source->tid && clock_ns(cpu_clock) == cpu_ns)
        capture_sleeping_holder(source, queue->lock, queue->waited_ns, &found);
    else
        leave_to_signal(&source->held, queue);
}

static void sample_holder(const struct queue *queue, const struct epoch *epoch)
{
    pid_t tid = queue->read_holder(queue->lock);
    const struct thread *holder = tid ? threads_find(tid) : NULL;
    if (!holder || holder->wanted.lock == queue->lock) /* it has yet to end its own wait */
        return;
    union open_wait wait = {holder->wait};
    if (!wait.bits)
        wait.bits = holder->blocking_wait;
    struct sample_source *source = timers_any_source(holder);
    if (!source || holder->kind != THREAD_OF_PROGRAM)
        return;
    if (open_wait_is_of(wait, epoch) && queue->read_holder(queue->lock) == tid)
        capture_waiting_holder(source, queue->lock, queue->waited_ns, wait);
    else
        copy_holder(source, queue);
}

void lock_holders_look(void)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (!looks.due_ns || now_ns < looks.due_ns)
        return;
    looks.due_ns = 0;
    looks.is_soon = false;
    looks.is_alerted = false;
    if (!looks.finder.stack)
        looks.finder.stack = malloc(STACK_COPY_LIMIT);
    struct thread *self = looks.finder.stack ? thread_ready() : NULL;
    if (!self || !threads_lock())
        return;
    struct look look = {.youngest_ns = UINT64_MAX};
    find_queues(&look, now_ns);
    for (size_t i = 0; i < look.count && is_recording(FEATURE_MONITOR); i++)
        sample_holder(&look.queues[i], self->epoch);
    threads_unlock();

    looks.last_look_ns = now_ns;
    uint64_t delay_ns = look.youngest_ns / LOOKS_PER_AGE;
    if (delay_ns < PERIOD_NS)
        looks.is_alerted = true;
    else if (look.count > 0)
        looks.due_ns = now_ns + (delay_ns < LONGEST_DELAY_NS ? delay_ns : LONGEST_DELAY_NS);
}

void lock_holders_stop(void)
{
    looks.is_on = false;
    free(looks.finder.stack);
    looks.finder.stack = NULL;
    looks.due_ns = 0;
    looks.is_soon = false;
    looks.is_alerted = false;
}
