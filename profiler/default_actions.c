#include "profiler/default_actions.h"

#include "profiler/imports.h"
#include "profiler/signal_chain.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <unistd.h>

static struct {
    sigset_t signals;
    void (*handler)(int number);
    pid_t pid;
    _Atomic(const struct link_map *) last_library;
} defaults;

/* A library that could not be redirected may call this as the handler that it replaced. It has then
 * taken the signal over, and the default action is not due. */
static void on_signal(int number)
{
    int host_errno = errno;
    struct sigaction current;
    if (sigaction(number, NULL, &current) == 0 && current.sa_handler == on_signal)
        (getpid() == defaults.pid ? defaults.handler : signal_take_default_action)(number);
    errno = host_errno;
}

static bool is_taken_over(int number)
{
    return number > 0 && number < NSIG && sigismember(&defaults.signals, number) == 1 &&
           getpid() == defaults.pid;
}

static int disguised_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    static const struct sigaction ours = {.sa_handler = on_signal,
                                          .sa_flags = SA_RESTART | SA_ONSTACK};
    bool wants_default = action && action->sa_handler == SIG_DFL && is_taken_over(number);
    int result = sigaction(number, wants_default ? &ours : action, old);
    if (result == 0 && old && old->sa_handler == on_signal)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

static sighandler_t disguised_signal(int number, sighandler_t handler)
{
    sighandler_t old =
        signal(number, handler == SIG_DFL && is_taken_over(number) ? on_signal : handler);
    return old == on_signal ? SIG_DFL : old;
}

static const struct import_redirect disguises[] = {
    {"sigaction", (void (*)(void))disguised_sigaction},
    {"signal", (void (*)(void))disguised_signal},
    {0},
};

/* A runtime finds each native function by dlsym() before it first calls it. */
static void *disguising_dlsym(void *handle, const char *name)
{
    const struct link_map *library;
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT &&
        dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 &&
        atomic_exchange(&defaults.last_library, library) != library)
        imports_redirect(library->l_ld, disguises);
    void *found = dlsym(handle, name);
    if (found == (void *)sigaction)
        return (void *)disguised_sigaction;
    return found == (void *)signal ? (void *)disguised_signal : found;
}

void default_actions_take_over(const sigset_t *signals, void (*handler)(int number),
                               const void *runtime_code)
{
    static const struct import_redirect lookups[] = {{"dlsym", (void (*)(void))disguising_dlsym},
                                                     {0}};
    defaults.signals = *signals;
    defaults.handler = handler;
    defaults.pid = getpid();
    imports_redirect((const void *)getauxval(AT_ENTRY), disguises);
    imports_redirect(runtime_code, disguises);
    imports_redirect(runtime_code, lookups);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction current;
        if (is_taken_over(number) && sigaction(number, NULL, &current) == 0 &&
            current.sa_handler == SIG_DFL)
            disguised_sigaction(number, &current, NULL);
    }
}
