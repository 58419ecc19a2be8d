#include "profiler/core/thread.h"

#include "profiler/sampling/timers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct thread detached;
FAST_THREAD_LOCAL struct thread *thread_state = &detached;

/* Guarded by the epoch lock. */
static struct {
    pthread_key_t key;
    struct thread *first;
} threads;

static void detach(struct thread *thread)
{
    timers_remove_self();
    bool is_listed =
        thread->epoch && !thread->unlisted && thread_join(thread); /* for the current piece */
    if (!epoch_lock())
        return;
    if (is_listed)
        THREAD_WRITE(thread, clock_ticks(), thread_end, );
    epoch_move_member(&thread->stream, thread->epoch, NULL);
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    epoch_unlock();

    thread_state = &detached;
    free(thread->calls.calls);
    free(thread->stack.frames);
    free(thread->stack.walked);
    free(thread->compiling.steps);
    free(thread->name);
    free(thread);
}

/* The runtime's own destructors may raise events after this one has run, so wait a round. */
static void on_thread_exit(void *state)
{
    struct thread *thread = state;
    if (!thread->ending && pthread_setspecific(threads.key, thread) == 0)
        thread->ending = true;
    else
        detach(thread);
}

bool threads_init(void)
{
    return pthread_key_create(&threads.key, on_thread_exit) == 0;
}

static struct thread *attach(bool unlisted)
{
    uint32_t known_id = unlisted ? 0 : timers_discovered_id();
    int host_errno = errno;
    struct address_range stack = epochs_running() ? process_stack() : (struct address_range){0};
    errno = host_errno;
    if (!epoch_lock())
        return NULL;
    struct thread *thread = calloc(1, sizeof *thread);
    if (thread) {
        thread->id = known_id ? known_id : epoch_new_thread_id();
        thread->unlisted = unlisted;
        thread->tid = gettid();
        thread->handle = pthread_self();
        thread->stack.low = stack.start;
        thread->stack.high = stack.end;
        stream_init(&thread->stream, thread->id);
        thread->link = &threads.first;
        thread->next = threads.first;
        if (thread->next)
            thread->next->link = &thread->next;
        threads.first = thread_state = thread;
        pthread_setspecific(threads.key, thread);
    }
    epoch_unlock();
    if (thread && !unlisted)
        timers_add_self(thread->id, stack);
    return thread;
}

void thread_attach_unlisted(void)
{
    attach(true);
}

struct thread *thread_self(void)
{
    struct thread *thread = thread_state == &detached ? attach(false) : thread_state;
    if (thread && !thread->in_runtime)
        return thread;
    pool_count_lost_event();
    return NULL;
}

static bool introduce(const struct thread *thread)
{
    return STREAM_WRITE(epoch_shared_stream(), clock_ticks(), thread, .thread = thread->id,
                        .tid = (uint64_t)thread->tid, .name = thread->name);
}

struct thread *threads_first(void)
{
    return threads.first;
}

void thread_restate(const struct thread *thread)
{
    if (!thread->unlisted && !introduce(thread))
        pool_count_lost_event();
}

bool thread_join(struct thread *thread)
{
    if (epoch_is_current(thread->ready))
        return true;
    struct epoch *epoch = epoch_lock();
    if (!epoch)
        return false;
    if (thread->epoch != epoch) {
        epoch_move_member(&thread->stream, thread->epoch, epoch);
        thread->epoch = epoch;
        thread->introduced = thread->unlisted;
        thread->stack.count = 0;
        thread->calls.stated = NULL;
    }
    thread->introduced = thread->introduced || introduce(thread);
    thread->ready = thread->introduced ? epoch : NULL;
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
    pool_count_lost_event();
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

void thread_rename(pthread_t handle, const char *name)
{
    if (!epoch_lock())
        return;
    struct thread *thread = threads.first; /* the newest, and so the likeliest */
    while (thread && !pthread_equal(thread->handle, handle))
        thread = thread->next;
    if (thread) {
        free(thread->name);
        thread->name = name ? strdup(name) : NULL;
        thread_restate(thread);
    }
    epoch_unlock();
}
