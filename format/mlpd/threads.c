/* Threads and their calls. MLPD names the method in each return, so open calls are tracked. */
#include "format/mlpd/state.h"

struct thread_state *thread_state_of(struct mlpd_encoder *encoder, uint64_t thread)
{
    struct thread_state *state =
        check_memory(encoder, pages_item(&encoder->threads, (size_t)thread, sizeof *state));
    if (state && thread >= encoder->thread_count)
        encoder->thread_count = (uint32_t)thread + 1;
    return state;
}

void write_thread_event(struct mlpd_bytes *out, uint64_t id, uint64_t time_ns, enum mlpd_code code)
{
    put_event(out, id, time_ns, code);
    put_byte(out, MLPD_THREAD);
    put_signed(out, id);
}

/* Announces a thread, and its name whenever that changes. This row arrives before the thread's own
 * earlier rows. It is written with the thread's last time, because a later one would hold those
 * rows back in a reader that merges threads by time. */
static void describe_thread(struct mlpd_encoder *encoder, const struct thread_row *thread)
{
    bool is_unnamed_main = !*thread->name && !encoder->has_main_thread;
    const char *text = is_unnamed_main ? "Main" : thread->name;
    uint32_t name = *text ? intern(encoder, NAME_TEXT, 0, text) : 0;
    struct thread_state *state = thread_state_of(encoder, thread->thread);
    if (!state)
        return;
    uint64_t id = mlpd_thread_id(thread->thread);
    if (!state->time_ns)
        state->time_ns = encoder->time_ns;
    if (!state->is_announced)
        write_thread_event(&encoder->out, id, state->time_ns, MLPD_LOADED);
    state->is_announced = true;
    encoder->has_main_thread = true;
    if (name && name != state->name) {
        write_thread_event(&encoder->out, id, state->time_ns, MLPD_NAMED);
        put_text(&encoder->out, text);
        state->name = name;
    }
}

void close_calls(struct mlpd_encoder *encoder, struct thread_state *state, uint32_t depth)
{
    while (state->depth > depth)
        put_method(begin_event(encoder, MLPD_LEAVE),
                   ((const uint32_t *)state->calls.start)[--state->depth]);
}

static void open_call(struct mlpd_encoder *encoder, struct thread_state *state, uint32_t method)
{
    uint32_t *call = check_memory(encoder, pages_item(&state->calls, state->depth, sizeof *call));
    if (!call)
        return;
    state->depth++;
    *call = method;
    put_method(begin_event(encoder, MLPD_ENTER), method);
}

/* In a new epoch, a thread lists its open calls again. One that is already open in the file is left
 * as it is, so that it does not count twice. */
static void restate_call(struct mlpd_encoder *encoder, struct thread_state *state, uint32_t method)
{
    if (state->restated >= state->depth ||
        ((const uint32_t *)state->calls.start)[state->restated] != method) {
        close_calls(encoder, state, state->restated);
        open_call(encoder, state, method);
    }
    state->restated = state->depth < state->restated + 1 ? state->depth : state->restated + 1;
}

bool take_thread_row(struct mlpd_encoder *encoder, enum event_code code, const union any_row *row)
{
    struct thread_state *state = (struct thread_state *)encoder->threads.start + encoder->thread;
    if (state->is_restating && code != EVENT_call_open) {
        close_calls(encoder, state, state->restated);
        state->is_restating = false;
    }
    switch (code) {
    case EVENT_enter:
        open_call(encoder, state, definition_of(encoder, OF_FRAME, row->enter.method).name);
        return true;
    case EVENT_leave:
        if (state->depth > 0)
            close_calls(encoder, state, state->depth - 1);
        return true;
    case EVENT_calls_reset:
        state->is_restating = true;
        state->restated = 0;
        return true;
    case EVENT_call_open:
        restate_call(encoder, state, definition_of(encoder, OF_FRAME, row->call_open.method).name);
        return true;
    case EVENT_thread:
        describe_thread(encoder, &row->thread);
        return true;
    case EVENT_thread_end:
        close_calls(encoder, state, 0);
        pages_free(&state->calls);
        write_thread_event(&encoder->out, mlpd_thread_id(encoder->thread), encoder->time_ns,
                           MLPD_UNLOADED);
        return true;
    default:
        return false;
    }
}
