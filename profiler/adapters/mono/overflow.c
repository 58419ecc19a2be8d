#include "profiler/adapters/mono/overflow.h"

#include "profiler/adapters/mono/api.h"
#include "profiler/core/thread.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum {
    HOOK_ROOM = 12 << 10, /* for the hook, and for making the exception */
};

FAST_THREAD_LOCAL uintptr_t overflow_alarm = UINTPTR_MAX;
static FAST_THREAD_LOCAL bool has_raised;

static pthread_once_t has_asked = PTHREAD_ONCE_INIT;
static bool mono_catches_overflow;

/* It needs a signal stack for that. This runs at the first allocation, before the program can load
 * a library that replaces Mono's handler. */
static void ask_whether_mono_catches(void)
{
    struct sigaction on_fault;
    mono_catches_overflow =
        mono.get_exception_stack_overflow && mono.runtime_set_pending_exception &&
        sigaction(SIGSEGV, NULL, &on_fault) == 0 && (on_fault.sa_flags & SA_ONSTACK);
}

/* Returns 0 where Mono would not catch an overflow either. */
static uintptr_t find_floor(const struct thread *thread)
{
    size_t page = (size_t)getpagesize();
    pthread_once(&has_asked, ask_whether_mono_catches);
    if (!mono_catches_overflow)
        return 0;
    return thread->stack.low + page + (page > MONO_PROTECTED_SIZE ? page : MONO_PROTECTED_SIZE) +
           HOOK_ROOM;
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
