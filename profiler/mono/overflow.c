#include "profiler/mono/overflow.h"

#include "profiler/mono/api.h"
#include "profiler/thread.h"

#include <signal.h>
#include <unistd.h>

enum {
    PROTECTED_SIZE = 32 << 10,
    HOOK_ROOM = 12 << 10, /* for the hook, and for making the exception */
};

FAST_THREAD_LOCAL uintptr_t overflow_alarm = UINTPTR_MAX;
static FAST_THREAD_LOCAL bool has_raised;

/* Returns 0 where Mono would not catch an overflow either: it needs a signal stack for that. */
static uintptr_t find_floor(const struct thread *thread)
{
    struct sigaction on_fault;
    size_t page = (size_t)getpagesize();
    if (!mono.get_exception_stack_overflow || !mono.runtime_set_pending_exception ||
        sigaction(SIGSEGV, NULL, &on_fault) != 0 || !(on_fault.sa_flags & SA_ONSTACK))
        return 0;
    return thread->stack.low + page + (page > PROTECTED_SIZE ? page : PROTECTED_SIZE) + HOOK_ROOM;
}

/* The handlers of the exception may allocate below the floor, so it is raised again only after the
 * thread has been above it. */
COLD void overflow_check_slowly(uintptr_t position)
{
    const struct thread *thread = thread_state;
    if (!thread->stack.high) /* the recorder has yet to meet it */
        return;
    uintptr_t floor = find_floor(thread);
    bool is_below = position >= thread->stack.low && position <= floor;
    bool raises = is_below && !has_raised;
    has_raised = is_below;
    overflow_alarm = is_below ? UINTPTR_MAX : floor;
    if (raises)
        mono.runtime_set_pending_exception(mono.get_exception_stack_overflow(), false);
}
