#include "profiler/sampling/timer_signal.h"

#include "profiler/base/signal_chain.h"
#include "profiler/sampling/signal_frame.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    KERNEL_SET_SIZE = 8
};

/* The kernel's own struct sigaction. What follows the handler varies with the CPU. */
struct kernel_action {
    signal_handler *handler;
    unsigned long rest[7];
};

static struct {
    void (*on_timer)(void *value, void *context);
    struct kernel_action ours;
    _Atomic(signal_handler *) library_handler;
} timer_signal;

static bool exchange_action(int number, const struct kernel_action *action,
                            struct kernel_action *old)
{
    return syscall(SYS_rt_sigaction, number, action, old, KERNEL_SET_SIZE) == 0;
}

/* A thread that is cancelled unwinds from the library's handler, through this one. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    int host_errno = errno;
    signal_handler *library_handler = timer_signal.library_handler;
    signal_frame_learn(ARCH_CALLER_FRAME(), context);
    if (info->si_code == SI_TIMER)
        timer_signal.on_timer(info->si_value.sival_ptr, context);
    else if (library_handler)
        library_handler(number, info, context);
    errno = host_errno;
}

void timer_signal_keep(void)
{
    struct kernel_action current;
    if (TIMER_SIGNAL == SIGPROF || !exchange_action(TIMER_SIGNAL, NULL, &current) ||
        current.handler == on_signal)
        return;
    struct sigaction found = {.sa_sigaction = current.handler};
    if (found.sa_handler != SIG_DFL && found.sa_handler != SIG_IGN)
        timer_signal.library_handler = current.handler;
    exchange_action(TIMER_SIGNAL, &timer_signal.ours, NULL);
}

/* Only the C library knows how to fill in the kernel's structure. So this installs ACTION for a
 * moment on SIGURG, which is ignored by default, and reads the result back. */
static bool make_action(const struct sigaction *action)
{
    struct sigaction earlier;
    if (sigaction(SIGURG, action, &earlier) != 0)
        return false;
    bool made = exchange_action(SIGURG, NULL, &timer_signal.ours);
    sigaction(SIGURG, &earlier, NULL);
    timer_signal.ours.handler = on_signal;
    return made;
}

bool timer_signal_install(void (*on_timer)(void *value, void *context))
{
    /* All signals wait, so that a collector never finds a thread halfway through the handler. */
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    timer_signal.on_timer = on_timer;
    if (TIMER_SIGNAL == SIGPROF)
        return sigaction(TIMER_SIGNAL, &action, NULL) == 0;
    struct kernel_action current;
    if (!make_action(&action))
        return false;
    timer_signal_keep();
    return exchange_action(TIMER_SIGNAL, NULL, &current) && current.handler == on_signal;
}

sigset_t timer_signal_set(void)
{
    const unsigned long first_word = 1UL << (TIMER_SIGNAL - 1);
    sigset_t set = {0};
    memcpy(&set, &first_word, sizeof first_word);
    return set;
}

void timer_signal_block(bool blocked)
{
    sigset_t set = timer_signal_set();
    syscall(SYS_rt_sigprocmask, blocked ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL, KERNEL_SET_SIZE);
}
