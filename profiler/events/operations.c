#include "profiler/events/operations.h"

#include "profiler/base/pause_clock.h"
#include "profiler/base/random_id.h"
#include "profiler/core/operation_mark.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <stdio.h>

/* Reading a thread's CPU clock is a system call. So a stretch that is shorter than this counts as
 * CPU time unmeasured, and a reading serves as the start of all stretches for as long. */
#define CPU_PRECISION_NS UINT64_C(150000)

#define LINGER_LIMIT_NS (200 * NS_PER_MS)

static uint64_t excess(uint64_t value, uint64_t over)
{
    return value > over ? value - over : 0;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static struct moment moment_now(void)
{
    uint64_t wall_ns = clock_ns(CLOCK_MONOTONIC);
    return (struct moment){wall_ns, pause_clock_at(wall_ns)};
}

static bool has_ended(const struct operation *operation)
{
    return operation->end.wall_ns != 0;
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
    if (has_ended(operation)) {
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
    if (!operation || !has_ended(operation))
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

static struct request_row row_of(const struct operation *operation, uint32_t route, uint64_t now_ns)
{
    uint64_t duration_ns = excess(operation->end.wall_ns, operation->start.wall_ns);
    uint64_t unpaused_ns = excess(operation->end.unpaused_ns, operation->start.unpaused_ns);
    return (struct request_row){.operation = operation->id,
                                .route = route,
                                .trace = operation->trace.low,
                                .trace_high = operation->trace.high,
                                .status =
                                    operation->status < 0 ? 0 : (uint64_t)operation->status + 1,
                                .duration_ns = duration_ns,
                                .cpu_ns = operation->cpu_ns,
                                .wait_ns = operation->wait_ns,
                                .await_ns = operation->await_ns,
                                .gc_ns = excess(duration_ns, unpaused_ns),
                                .allocated = operation->allocated + 1,
                                .await_weight = operation->await_weight,
                                .ago_ns = excess(now_ns, operation->end.wall_ns)};
}

static void write_in_own_stream(const struct operation *operation)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        uint32_t route = name_id(thread, &operation->route->class);
        if (!route)
            continue;
        if (operation->generation == thread->epoch->generation &&
            !stream_put_request(&thread->stream, clock_ticks(),
                                row_of(operation, route, operation->end.wall_ns)))
            thread_drop_event(thread);
        return;
    }
}

void operation_end(uint64_t id, int32_t status, uint64_t allocated)
{
    struct thread *thread = thread_state;
    if (!id || !is_tracking())
        return;
    struct moment now = moment_now();
    bool is_own = id == operation_of(thread);
    struct operation *operation =
        is_own ? put_down(thread, now, allocated) : operation_table_lock(id);
    if (is_own)
        set_mark(thread, NULL, 0);
    if (!operation)
        return;
    bool is_first_end = !has_ended(operation);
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
        write_in_own_stream(&ended);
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

uint64_t operation_span_begin(const struct runtime *runtime, const struct arch_frame *caller,
                              struct span_start start)
{
    static _Atomic uint64_t last_span;
    struct operation *operation = epochs_running() ? lock_running(operation_current()) : NULL;
    if (!operation)
        return 0;
    operation_table_unlock(operation);
    uint64_t span = ++last_span;
    uint32_t class;
    uint32_t stack;
    for (struct thread *thread;
         (thread = find_class_and_stack(runtime, NULL, caller, &class, &stack));) {
        class = name_id(thread, &start.name->class);
        if (class)
            THREAD_WRITE(thread, clock_ticks(), async_span_begin, .class = class, .stack = stack,
                         .span = span, .parent = start.parent, .kind = start.kind,
                         .peer = start.peer);
        if (class || !thread_retry(thread))
            break;
    }
    return span;
}

void operation_span_end(uint64_t span, int32_t status)
{
    struct thread *thread = epochs_running() ? thread_ready() : NULL;
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), async_span_end, .span = span,
                     .status = status < 0 ? 0 : (uint64_t)status + 1);
}

/* Defining the route may fill the epoch's table, and then a second try is in the next epoch. */
static void write_in_shared_stream(const struct operation *operation)
{
    struct epoch *epoch = epoch_lock();
    if (!epoch)
        return;
    const struct class_info *name = &operation->route->class;
    uint32_t route = (uint32_t)define_described_class(epoch, (uintptr_t)name, name);
    if (!route && epoch_current())
        route = (uint32_t)define_described_class(epoch_current(), (uintptr_t)name, name);
    epoch_unlock_after(operation->generation != epoch->generation ||
                       stream_put_request(epoch_shared_stream(), clock_ticks(),
                                          row_of(operation, route, clock_ns(CLOCK_MONOTONIC))));
}

/* Returns how many operations have not ended. */
static uint32_t write_ended(uint64_t linger_limit_ns)
{
    uint32_t running = 0;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    for (uint32_t slot = 0; slot < operation_table_size(); slot++) {
        struct operation *operation = operation_table_try_lock(slot);
        if (!operation)
            continue;
        struct operation copy = *operation;
        running += !has_ended(&copy);
        if (has_ended(&copy) &&
            (copy.threads == 0 || excess(now_ns, copy.end.wall_ns) >= linger_limit_ns)) {
            operation_table_remove(operation);
            write_in_shared_stream(&copy);
        } else {
            operation_table_unlock(operation);
        }
    }
    return running;
}

void operations_write_lingering(void)
{
    write_ended(LINGER_LIMIT_NS);
}

void operations_finish_recording(void)
{
    char text[128];
    uint32_t running = settings.features & FEATURE_REQUESTS ? write_ended(0) : 0;
    snprintf(text, sizeof text,
             "requests that were still running when the log ended are not counted (%u here)",
             running);
    if (running > 0)
        record_notice(text);
}
