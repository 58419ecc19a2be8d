#include "profiler/events/waits.h"

#include "profiler/events/operations.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/lock_holders.h"

#include <errno.h>

/* Whether operations.h has been told of each kind of wait. A new recording clears the thread's own
 * words for them, so those cannot tell. */
static FAST_THREAD_LOCAL bool is_in_lock_wait;
static FAST_THREAD_LOCAL bool is_in_blocking_wait;

static void tell_operation(bool *is_told, bool is_waiting)
{
    if (is_waiting && !*is_told)
        operation_wait_begin(thread_state);
    else if (!is_waiting && *is_told)
        operation_wait_end(thread_state);
    *is_told = is_waiting;
}

void record_lock_wait(const struct runtime *runtime, const struct contended_lock *lock,
                      const struct arch_frame *caller)
{
    if (!is_recording(FEATURE_MONITOR))
        return;
    tell_operation(&is_in_lock_wait, false); /* in case the end of the last was not reported */
    uint64_t ticks = clock_ticks();          /* the lock is unavailable during the walk too */
    uint32_t class;
    uint32_t stack;
    struct thread *thread = find_class_and_stack(runtime, lock->class_key, caller, &class, &stack);
    if (!thread)
        return;
    THREAD_WRITE(thread, ticks, lock_wait, .class = class, .stack = stack,
                 .object = address_if_wanted(lock->object), .lock = lock->id,
                 .holder_tid = (uint64_t)lock->holder);
    lock_holders_note_wait(thread, lock->id, lock->read_holder);
    thread->wait = open_wait_pack(thread->epoch, class, stack);
    tell_operation(&is_in_lock_wait, true);
}

/* WAIT is cleared first, so that a wait that was restated in a new epoch also ends there. Returns
 * the thread if there is an end to write. */
static struct thread *close_wait(_Atomic uint64_t *wait)
{
    return *wait && atomic_exchange(wait, 0) ? thread_ready() : NULL;
}

void record_lock_end(bool acquired)
{
    if (thread_state->wanted.lock)
        thread_state->wanted.lock = 0;
    tell_operation(&is_in_lock_wait, false);
    struct thread *thread = close_wait(&thread_state->wait);
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), lock_end, .acquired = acquired);
}

void record_wait_begin(const struct runtime *runtime, const struct arch_frame *caller)
{
    record_wait_end();
    /* A lock that is written in C# waits for an event, and that time is the lock's. */
    if (!is_recording(FEATURE_WAITS) || thread_state->wait)
        return;
    int host_errno = errno;
    uint32_t class;
    uint32_t stack;
    struct thread *thread = find_class_and_stack(runtime, NULL, caller, &class, &stack);
    if (thread) {
        THREAD_WRITE(thread, clock_ticks(), wait_begin, .stack = stack);
        thread->blocking_wait = open_wait_pack(thread->epoch, 0, stack);
        tell_operation(&is_in_blocking_wait, true);
    }
    errno = host_errno;
}

void record_wait_end(void)
{
    tell_operation(&is_in_blocking_wait, false);
    struct thread *thread = close_wait(&thread_state->blocking_wait);
    if (thread)
        THREAD_WRITE(thread, clock_ticks(), wait_end, );
}
