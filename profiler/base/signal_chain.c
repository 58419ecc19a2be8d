#include "profiler/base/signal_chain.h"

#include <pthread.h>

bool signal_chain_install(int number, signal_handler *handler, const sigset_t *held_back,
                          struct sigaction *earlier)
{
    if (sigaction(number, NULL, earlier) != 0)
        return false;
    struct sigaction ours = *earlier;
    ours.sa_sigaction = handler;
    ours.sa_flags |= SA_SIGINFO;
    if (held_back)
        sigorset(&ours.sa_mask, &earlier->sa_mask, held_back);
    return sigaction(number, &ours, NULL) == 0;
}

/* A fault cannot be ignored, and comes again as soon as the handler returns. */
void signal_chain_pass_on(const struct sigaction *earlier, int number, siginfo_t *info,
                          void *context)
{
    bool is_function = earlier->sa_handler != SIG_DFL && earlier->sa_handler != SIG_IGN;
    if (is_function && (earlier->sa_flags & SA_SIGINFO))
        earlier->sa_sigaction(number, info, context);
    else if (is_function)
        earlier->sa_handler(number);
    else if (info->si_code > 0)
        signal(number, SIG_DFL);
    else if (earlier->sa_handler == SIG_DFL)
        signal_take_default_action(number);
}

void signal_take_default_action(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}
