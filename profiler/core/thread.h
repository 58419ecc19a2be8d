/* The calling thread: attaching it on its first event, and keeping it in the current epoch. */
#ifndef PROFILER_CORE_THREAD_H
#define PROFILER_CORE_THREAD_H

#include "profiler/core/thread_state.h"

/* Never null: a thread that is not attached has one that is never ready. */
extern INTERNAL FAST_THREAD_LOCAL struct thread *thread_state;

bool threads_init(void); /* once for the process */

/* Attaches the calling thread if need be; that also works between recordings. Returns null, with
 * the event counted as lost, if the thread cannot report now. */
struct thread *thread_self(void);

/* Brings THREAD into the current epoch. Fails between recordings. If it fails for another reason,
 * it counts the event as lost. */
bool thread_join(struct thread *thread);

struct thread *thread_make_ready(void);

/* The calling thread, in the current epoch; or null if thread_self() or thread_join() fails. */
static ALWAYS_INLINE struct thread *thread_ready(void)
{
    struct thread *thread = thread_state;
    return LIKELY(epoch_is_current(thread->ready)) ? thread : thread_make_ready();
}

/* For after an id could not be had. Returns THREAD if that was because the epoch changed, and the
 * event is to be tried again; else null, with the event counted as lost. */
struct thread *thread_retry(struct thread *thread);

void thread_drop_event(struct thread *thread);

#define THREAD_WRITE(thread, ticks, ...)                                   \
    (LIKELY(STREAM_WRITE(&(thread)->stream, ticks, __VA_ARGS__)) ? (void)0 \
                                                                 : thread_drop_event(thread))

/* These two bracket every call into the runtime. Events that the runtime raises in between are
 * counted as lost, rather than recorded in the middle of another. */
struct runtime_call {
    struct epoch *ready;
    struct epoch *stated;
    int host_errno;
};
struct runtime_call thread_enter_runtime(struct thread *thread);
void thread_leave_runtime(struct thread *thread, struct runtime_call call);

#endif
