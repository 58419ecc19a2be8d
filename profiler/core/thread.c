#include "profiler/core/thread.h"

#include "profiler/base/cpu_waits.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/process.h"
#include "profiler/core/thread_registry.h"

#include <errno.h>
#include <unistd.h>

static struct thread detached;
FAST_THREAD_LOCAL struct thread *thread_state = &detached;

static pthread_key_t exit_key; /* its destructor tells us of a thread's end */

static void detach(struct thread *thread)
{
    if (thread->kind == THREAD_OF_PROGRAM && is_tracking())
        cpu_waits_note_thread_end();
    if (thread->kind == THREAD_OF_PROGRAM)
        thread_join(thread); /* so that its end goes into the current piece of the log */
    if (!threads_lock())
        return;
    thread_state = &detached;
    threads_remove(thread);
    threads_unlock();
}

/* The runtime's own destructors may raise events after this one has run, so it first asks to be
 * called again in the next round of destructors. */
static void on_thread_exit(void *state)
{
    struct thread *thread = state;
    if (!thread->is_exiting && pthread_setspecific(exit_key, thread) == 0)
        thread->is_exiting = true;
    else
        detach(thread);
}

bool threads_init(void)
{
    return pthread_key_create(&exit_key, on_thread_exit) == 0;
}

/* The registry may have the calling thread's tid already. Either the sampler has discovered this
 * thread, which then keeps its id; or an earlier one with that tid has ended without telling us. */
static uint32_t take_over_id(pid_t tid)
{
    struct thread *listed = threads_find(tid);
    uint32_t id = listed && listed->kind == THREAD_DISCOVERED ? listed->id : threads_new_id();
    if (listed)
        threads_remove(listed);
    return id;
}

static struct thread *attach(void)
{
    if (!is_tracking())
        return NULL;
    int host_errno = errno;
    struct address_range stack = process_stack();
    struct thread *thread = NULL;
    if (threads_lock()) {
        pid_t tid = gettid();
        thread = threads_add(
            &(struct thread){.kind = helper_thread_is_self() ? THREAD_OF_MODULE : THREAD_OF_PROGRAM,
                             .id = take_over_id(tid),
                             .tid = tid,
                             .handle = pthread_self(),
                             .stack = {.low = stack.start, .high = stack.end}});
        threads_unlock();
    }
    if (thread) {
        thread_state = thread;
        pthread_setspecific(exit_key, thread);
    }
    errno = host_errno;
    return thread;
}

struct thread *thread_self(void)
{
    struct thread *thread = thread_state == &detached ? attach() : thread_state;
    if (thread && !thread->in_runtime)
        return thread;
    count_lost_event();
    return NULL;
}

/* Whatever the thread remembers in terms of ids is void in another epoch. */
static void move_to_epoch(struct thread *thread, struct epoch *epoch)
{
    if (thread->stream.generation != epoch->generation) {
        stream_submit(&thread->stream);
        stream_init(&thread->stream, thread->id);
        thread->calls.pace = (struct call_pace){0};
    }
    epoch_move_member(&thread->stream, thread->epoch, epoch);
    thread->epoch = epoch;
    thread->is_in_log = false;
    thread->stack.count = 0;
    thread->operation.needs_stating |= thread->operation.mark.operation != 0;
    thread->calls.stated = NULL;
}

bool thread_join(struct thread *thread)
{
    if (epoch_is_current(thread->ready))
        return true;
    struct epoch *epoch = epoch_lock();
    if (!epoch)
        return false;
    if (thread->epoch != epoch)
        move_to_epoch(thread, epoch);
    if (!thread->is_in_log && thread->kind == THREAD_OF_PROGRAM)
        thread->is_in_log = threads_write_row(thread);
    thread->ready = thread->is_in_log || thread->kind == THREAD_OF_MODULE ? epoch : NULL;
    epoch_unlock();
    if (!thread->ready)
        thread_drop_event(thread);
    return thread->ready;
}

COLD struct thread *thread_make_ready(void)
{
    struct thread *thread = thread_self();
    return thread && thread_join(thread) ? thread : NULL;
}

COLD struct thread *thread_retry(struct thread *thread)
{
    if (!epoch_is_current(thread->epoch))
        return thread_make_ready();
    thread_drop_event(thread);
    return NULL;
}

COLD void thread_drop_event(struct thread *thread)
{
    stream_count_lost_event(&thread->stream);
    thread->calls.stated = NULL;
}

struct runtime_call thread_enter_runtime(struct thread *thread)
{
    struct runtime_call call = {thread->ready, thread->calls.stated, errno};
    thread->in_runtime = true;
    thread->ready = thread->calls.stated = NULL;
    return call;
}

void thread_leave_runtime(struct thread *thread, struct runtime_call call)
{
    thread->in_runtime = false;
    thread->ready = call.ready;
    thread->calls.stated = call.stated;
    errno = call.host_errno;
}
