#include "profiler/session/default_actions.h"

#include "profiler/base/clock.h"
#include "profiler/base/imports.h"
#include "profiler/base/signal_chain.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <unistd.h>

#define DELIVERY_LIMIT_NS NS_PER_SECOND

static struct {
    sigset_t signals;
    void (*handler)(int number);
    pid_t pid;
    atomic_bool has_fired;
    atomic_bool has_stepped_aside;
    _Atomic(const struct link_map *) last_library;
} defaults;

static sighandler_t handler_of(int number)
{
    struct sigaction current;
    return sigaction(number, NULL, &current) == 0 ? current.sa_handler : SIG_ERR;
}

/* A library that could not be redirected may call this as the handler that it replaced. It has then
 * taken the signal over, and the default action is not due. But it is if the action has just been
 * reset: by disguising_dlopen(), or because such a library put this back to run only once. */
static void on_signal(int number)
{
    int host_errno = errno;
    sighandler_t current = handler_of(number);
    if (current == on_signal && getpid() == defaults.pid) {
        defaults.has_fired = true;
        defaults.handler(number);
    } else if (current == on_signal || current == SIG_DFL) {
        signal_take_default_action(number);
    }
    errno = host_errno;
}

static const struct sigaction our_action = {.sa_handler = on_signal,
                                            .sa_flags = SA_RESTART | SA_ONSTACK};
static const struct sigaction default_action = {.sa_handler = SIG_DFL};

static bool is_taken_over(int number)
{
    return number > 0 && number < NSIG && sigismember(&defaults.signals, number) == 1 &&
           getpid() == defaults.pid;
}

static int disguised_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    bool wants_default = action && action->sa_handler == SIG_DFL && is_taken_over(number);
    int result = sigaction(number, wants_default ? &our_action : action, old);
    if (result == 0 && old && old->sa_handler == on_signal)
        *old = default_action;
    return result;
}

static sighandler_t disguised_signal(int number, sighandler_t handler)
{
    sighandler_t old =
        signal(number, handler == SIG_DFL && is_taken_over(number) ? on_signal : handler);
    return old == on_signal ? SIG_DFL : old;
}

/* This is what signal() calls in a library that was compiled as strict ISO C. */
static sighandler_t disguised_sysv_signal(int number, sighandler_t handler)
{
    if (handler == SIG_DFL)
        return disguised_signal(number, handler);
    sighandler_t old = sysv_signal(number, handler);
    return old == on_signal ? SIG_DFL : old;
}

/* A thread that kills its own process does not come back, even if another one gets the signal. It
 * does if a thread was waiting for that signal. */
static int disguised_kill(pid_t pid, int number)
{
    sigset_t blocked;
    bool is_fatal = is_taken_over(number) && handler_of(number) == on_signal &&
                    (pid == getpid() || pid == 0 || pid == -getpgrp()) &&
                    pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 &&
                    !sigismember(&blocked, number);
    int result = kill(pid, number);
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + DELIVERY_LIMIT_NS;
    while (is_fatal && result == 0 &&
           (defaults.has_fired || clock_ns(CLOCK_MONOTONIC) < deadline_ns))
        clock_sleep(DELIVERY_LIMIT_NS);
    return result;
}

static const struct import_redirect disguises[] = {
    {"sigaction", (void (*)(void))disguised_sigaction},
    {"signal", (void (*)(void))disguised_signal},
    {"bsd_signal", (void (*)(void))disguised_signal},
    {"sysv_signal", (void (*)(void))disguised_sysv_signal},
    {"__sysv_signal", (void (*)(void))disguised_sysv_signal},
    {"kill", (void (*)(void))disguised_kill},
    {0},
};

/* A handler that another thread has installed just then is put back. */
__attribute__((noinline)) static void swap_actions(sighandler_t from, const struct sigaction *to)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old;
        if (is_taken_over(number) && handler_of(number) == from &&
            sigaction(number, to, &old) == 0 && old.sa_handler != from)
            sigaction(number, &old, NULL);
    }
}

/* A library's constructors run before it can be redirected, so they get the real default. The
 * linker searches the run path of whoever calls dlopen(), which only a tail call leaves as it was.
 * So our handler comes back with the runtime's next step, which is dlsym() or dlerror(). */
#if __has_attribute(optimize)
__attribute__((optimize("O2", "optimize-sibling-calls")))
#endif
static void *
disguising_dlopen(const char *name, int flags)
{
    if (!defaults.has_fired)
        swap_actions(on_signal, &default_action);
    defaults.has_stepped_aside = true;
    return dlopen(name, flags);
}

static void step_back_in(void)
{
    if (atomic_exchange(&defaults.has_stepped_aside, false))
        swap_actions(SIG_DFL, &our_action);
}

static char *disguising_dlerror(void)
{
    step_back_in();
    return dlerror();
}

/* A runtime finds each native function by dlsym() before it first calls it. */
static void *disguising_dlsym(void *handle, const char *name)
{
    step_back_in();
    const struct link_map *library;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT &&
        dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 &&
        atomic_exchange(&defaults.last_library, library) != library)
        imports_redirect(library->l_ld, disguises);
    void *found = dlsym(handle, name);
    if (found == (void *)sigaction)
        return (void *)disguised_sigaction;
    if (found == (void *)signal)
        return (void *)disguised_signal;
    if (found == (void *)sysv_signal)
        return (void *)disguised_sysv_signal;
    return found == (void *)kill ? (void *)disguised_kill : found;
}

void default_actions_take_over(const sigset_t *signals, void (*handler)(int number),
                               const void *runtime_code)
{
    static const struct import_redirect loading[] = {
        {"dlopen", (void (*)(void))disguising_dlopen},
        {"dlerror", (void (*)(void))disguising_dlerror},
        {"dlsym", (void (*)(void))disguising_dlsym},
        {0},
    };
    defaults.signals = *signals;
    defaults.handler = handler;
    defaults.pid = getpid();
    imports_redirect((const void *)getauxval(AT_ENTRY), disguises);
    imports_redirect(runtime_code, disguises);
    imports_redirect(runtime_code, loading);
    swap_actions(SIG_DFL, &our_action);
}
