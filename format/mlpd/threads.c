/* Threads and their calls. MLPD names the method in each return, so open calls are tracked. */
#include "format/mlpd/state.h"

struct thread_notes *notes_of(struct mlpd_encoder *encoder, uint64_t thread)
{
    struct thread_notes *notes =
        unless_failed(encoder, pages_item(&encoder->threads, (size_t)thread, sizeof *notes));
    if (notes && thread >= encoder->thread_count)
        encoder->thread_count = (uint32_t)thread + 1;
    return notes;
}

void write_thread_event(struct mlpd_bytes *out, uint64_t id, uint64_t time_ns, enum mlpd_code code)
{
    put_event(out, id, time_ns, code);
    put_byte(out, MLPD_THREAD);
    put_signed(out, id);
}

/* The row comes ahead of the thread's own earlier ones, which a later time would hold back in a
 * reader that merges threads by time. */
static void describe_thread(struct mlpd_encoder *encoder, const struct thread_row *thread)
{
    const char *text = *thread->name || encoder->has_main_thread ? thread->name : "Main";
    uint32_t name = *text ? intern(encoder, NAME_TEXT, 0, text) : 0;
    struct thread_notes *notes = notes_of(encoder, thread->thread);
    if (!notes)
        return;
    uint64_t id = mlpd_thread_id(thread->thread);
    notes->time_ns = notes->time_ns ? notes->time_ns : encoder->time_ns;
    if (!notes->is_listed)
        write_thread_event(&encoder->out, id, notes->time_ns, MLPD_LOADED);
    notes->is_listed = encoder->has_main_thread = true;
    if (name && name != notes->name) {
        write_thread_event(&encoder->out, id, notes->time_ns, MLPD_NAMED);
        put_text(&encoder->out, text);
        notes->name = name;
    }
}

void close_calls(struct mlpd_encoder *encoder, struct thread_notes *notes, uint32_t depth)
{
    while (notes->depth > depth)
        put_method(begin_event(encoder, MLPD_LEAVE),
                   ((const uint32_t *)notes->calls.start)[--notes->depth]);
}

static void open_call(struct mlpd_encoder *encoder, struct thread_notes *notes, uint32_t method)
{
    uint32_t *call = unless_failed(encoder, pages_item(&notes->calls, notes->depth, sizeof *call));
    if (!call)
        return;
    notes->depth++;
    put_method(begin_event(encoder, MLPD_ENTER), *call = method);
}

/* A call that is open in the file too must not count again. */
static void restate_call(struct mlpd_encoder *encoder, struct thread_notes *notes, uint32_t method)
{
    if (notes->restated >= notes->depth ||
        ((const uint32_t *)notes->calls.start)[notes->restated] != method) {
        close_calls(encoder, notes, notes->restated);
        open_call(encoder, notes, method);
    }
    notes->restated = notes->depth < notes->restated + 1 ? notes->depth : notes->restated + 1;
}

bool take_thread_row(struct mlpd_encoder *encoder, enum event_code code, const union any_row *row)
{
    struct thread_notes *notes = (struct thread_notes *)encoder->threads.start + encoder->thread;
    if (notes->is_restating && code != EVENT_call_open) {
        close_calls(encoder, notes, notes->restated);
        notes->is_restating = false;
    }
    switch (code) {
    case EVENT_enter:
        open_call(encoder, notes, meaning_of(encoder, OF_FRAME, row->enter.method).name);
        return true;
    case EVENT_leave:
        close_calls(encoder, notes, notes->depth - (notes->depth > 0));
        return true;
    case EVENT_calls_reset:
        notes->is_restating = true;
        notes->restated = 0;
        return true;
    case EVENT_call_open:
        restate_call(encoder, notes, meaning_of(encoder, OF_FRAME, row->call_open.method).name);
        return true;
    case EVENT_thread:
        describe_thread(encoder, &row->thread);
        return true;
    case EVENT_thread_end:
        close_calls(encoder, notes, 0);
        pages_free(&notes->calls);
        write_thread_event(&encoder->out, mlpd_thread_id(encoder->thread), encoder->time_ns,
                           MLPD_UNLOADED);
        return true;
    default:
        return false;
    }
}
