#include "profiler/events/operations.h"

#include "profiler/base/pause_clock.h"
#include "profiler/base/random_id.h"
#include "profiler/events/operation_rows.h"
#include "profiler/options/settings.h"

/* Reading a thread's CPU clock is a system call. So a stretch that is shorter than this counts as
 * CPU time unmeasured, and a reading serves as the start of all stretches for as long. */
#define CPU_PRECISION_NS UINT64_C(150000)

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static struct moment moment_now(void)
{
    uint64_t wall_ns = clock_ns(CLOCK_MONOTONIC);
    return (struct moment){wall_ns, pause_clock_at(wall_ns)};
}

static uint64_t operation_of(const struct thread *thread)
{
    return atomic_load_explicit(&thread->operation.mark.operation, memory_order_relaxed);
}

static bool is_waiting(const struct operation_state *state)
{
    return atomic_load_explicit(&state->wait_depth, memory_order_relaxed) > 0;
}

/* OPERATION may be null. The stale tick takes the thread's next exact allocation off the fast path,
 * which states no operation. */
static void set_mark(struct thread *thread, const struct operation *operation, uint64_t resumed)
{
    struct operation_mark mark = {.resumed = resumed};
    if (operation)
        mark = (struct operation_mark){operation->id, &operation->route->class,
                                       operation->trace.low, resumed};
    shared_mark_write(&thread->operation.mark, mark);
    thread->operation.needs_stating = true;
    thread->coarse_tick = atomic_load_explicit(&coarse_tick, memory_order_relaxed) - 1;
}

static void read_cpu_clock(struct operation_state *state, struct moment now)
{
    state->cpu_reading_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    state->cpu_read_at_ns = now.wall_ns;
}

static void prepare_stretch(struct operation_state *state, struct moment now, uint64_t allocated)
{
    if (now.wall_ns - state->cpu_read_at_ns > CPU_PRECISION_NS)
        read_cpu_clock(state, now);
    state->stretch_start = now;
    state->allocated_at_start = allocated;
    state->waited_ns = 0;
    state->wait_start_ns = now.unpaused_ns;
}

struct stretch {
    uint64_t cpu_ns;
    uint64_t wait_ns;
    uint64_t allocated;
};

/* Between the last reading of the CPU clock and the start of the stretch, the thread is taken to
 * have been running. */
static struct stretch measure_stretch(struct operation_state *state, struct moment now,
                                      uint64_t allocated)
{
    uint64_t length_ns = excess(now.unpaused_ns, state->stretch_start.unpaused_ns);
    uint64_t open_wait_ns = is_waiting(state) ? excess(now.unpaused_ns, state->wait_start_ns) : 0;
    struct stretch stretch = {.wait_ns = least(state->waited_ns + open_wait_ns, length_ns),
                              .allocated = excess(allocated, state->allocated_at_start)};
    if (allocated == UNKNOWN_BYTES || state->allocated_at_start == UNKNOWN_BYTES)
        stretch.allocated = UNKNOWN_BYTES;
    stretch.cpu_ns = length_ns - stretch.wait_ns;
    if (stretch.cpu_ns > CPU_PRECISION_NS) {
        uint64_t before_ns =
            state->cpu_reading_ns + (state->stretch_start.wall_ns - state->cpu_read_at_ns);
        read_cpu_clock(state, now);
        stretch.cpu_ns = least(stretch.cpu_ns, excess(state->cpu_reading_ns, before_ns));
    }
    return stretch;
}

/* Ends the stretch of the calling THREAD, and returns its operation locked, or null. Time after the
 * end of the operation does not count. */
static struct operation *put_down(struct thread *thread, struct moment now, uint64_t allocated)
{
    struct operation_state *state = &thread->operation;
    if (!operation_of(thread))
        return NULL;
    struct stretch stretch = measure_stretch(state, now, allocated);
    struct operation *operation = operation_table_lock(operation_of(thread));
    if (!operation)
        return NULL;
    if (operation_has_ended(operation)) {
        uint64_t room_ns = excess(operation->end.unpaused_ns, state->stretch_start.unpaused_ns);
        stretch.cpu_ns = least(stretch.cpu_ns, room_ns);
        stretch.wait_ns = least(stretch.wait_ns, room_ns - stretch.cpu_ns);
    }
    operation->cpu_ns += stretch.cpu_ns;
    operation->wait_ns += stretch.wait_ns;
    if (__builtin_add_overflow(operation->allocated, stretch.allocated, &operation->allocated))
        operation->allocated = UNKNOWN_BYTES;
    if (--operation->threads == 0)
        operation->idle_since_ns = now.unpaused_ns;
    return operation;
}

static void leave_current(struct thread *thread, struct moment now, uint64_t allocated)
{
    struct operation *operation = put_down(thread, now, allocated);
    if (operation)
        operation_table_unlock(operation);
}

static void end_idle_time(struct operation *operation, struct moment now)
{
    if (operation->threads == 0)
        operation->await_ns += excess(now.unpaused_ns, operation->idle_since_ns);
}

/* Returns the operation locked, or null if it has ended. */
static struct operation *lock_running(uint64_t id)
{
    struct operation *operation = operation_table_lock(id);
    if (!operation || !operation_has_ended(operation))
        return operation;
    operation_table_unlock(operation);
    return NULL;
}

/* Such ids differ in only a few bits, so they take little room in the log. */
static struct trace_id made_up_trace(uint64_t operation)
{
    static _Atomic uint64_t halves[2];
    for (size_t i = 0; i < ARRAY_LENGTH(halves); i++)
        if (UNLIKELY(!halves[i]))
            atomic_compare_exchange_strong(&halves[i], &(uint64_t){0}, random_id());
    return (struct trace_id){halves[0], halves[1] ^ operation};
}

uint64_t operation_begin(struct operation_name *route, struct trace_id trace, uint64_t allocated)
{
    struct thread *thread = is_recording(FEATURE_REQUESTS) ? thread_ready() : NULL;
    if (!thread)
        return 0;
    struct moment now = moment_now();
    leave_current(thread, now, allocated);
    prepare_stretch(&thread->operation, now, allocated);
    struct operation *operation = operation_table_add(thread->operation.last_slot);
    if (!operation) {
        set_mark(thread, NULL, 0);
        thread_drop_event(thread);
        return 0;
    }
    uint64_t id = operation->id;
    operation->route = route;
    operation->trace = trace.high || trace.low ? trace : made_up_trace(id);
    operation->generation = thread->epoch->generation;
    operation->start = now;
    operation->threads = 1;
    set_mark(thread, operation, 0);
    operation_table_unlock(operation);
    return id;
}

void operation_switch(uint64_t id, uint64_t resumed, uint64_t allocated)
{
    struct thread *thread = thread_state;
    struct operation_state *state = &thread->operation;
    bool stays = id == operation_of(thread);
    if (!thread->id || !is_tracking() || (stays && resumed == state->mark.resumed))
        return;
    if (stays) {
        state->mark.resumed = resumed;
        state->needs_stating = true;
        return;
    }
    struct moment now = moment_now();
    leave_current(thread, now, allocated);
    if (id)
        prepare_stretch(state, now, allocated);
    struct operation *operation = lock_running(id);
    set_mark(thread, operation, resumed);
    if (!operation)
        return;
    end_idle_time(operation, now);
    operation->threads++;
    operation_table_unlock(operation);
}

uint64_t operation_current(void)
{
    return operation_of(thread_state);
}

bool operation_is_running(uint64_t id)
{
    struct operation *operation = is_tracking() ? lock_running(id) : NULL;
    if (operation)
        operation_table_unlock(operation);
    return operation;
}

void operation_set_route(uint64_t id, struct operation_name *route)
{
    struct thread *thread = thread_state;
    struct operation *operation = is_tracking() ? lock_running(id) : NULL;
    if (!operation)
        return;
    operation->route = route;
    if (id == operation_of(thread))
        set_mark(thread, operation, thread->operation.mark.resumed);
    operation_table_unlock(operation);
}

void operation_end(uint64_t id, int32_t status, uint64_t allocated)
{
    struct thread *thread = thread_state;
    if (!id || !is_tracking())
        return;
    struct moment now = moment_now();
    uint64_t ticks = clock_ticks(); /* the thread is often preempted as it reads its CPU clock */
    bool is_own = id == operation_of(thread);
    struct operation *operation =
        is_own ? put_down(thread, now, allocated) : operation_table_lock(id);
    if (is_own)
        set_mark(thread, NULL, 0);
    if (!operation)
        return;
    bool is_first_end = !operation_has_ended(operation);
    if (is_first_end) {
        end_idle_time(operation, now);
        operation->end = now;
        operation->status = status;
    }
    if (!is_first_end || operation->threads > 0) {
        operation_table_unlock(operation);
        return;
    }
    struct operation ended = *operation;
    uint32_t slot = operation_table_remove(operation);
    if (thread->id)
        thread->operation.last_slot = slot;
    if (epochs_running())
        operation_write_row(&ended, ticks);
}

void operation_wait_begin(struct thread *thread)
{
    struct operation_state *state = &thread->operation;
    if (thread->id && state->wait_depth++ == 0 && operation_of(thread))
        state->wait_start_ns = moment_now().unpaused_ns;
}

void operation_wait_end(struct thread *thread)
{
    struct operation_state *state = &thread->operation;
    if (is_waiting(state) && --state->wait_depth == 0 && operation_of(thread))
        state->waited_ns += excess(moment_now().unpaused_ns, state->wait_start_ns);
}
