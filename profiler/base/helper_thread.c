#include "profiler/base/helper_thread.h"

#include <signal.h>

int helper_thread_start(pthread_t *thread, const char *name, void *(*run)(void *))
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    sigdelset(&all, SIGBUS); /* a fault that is blocked ends the process; see log/tail.c */
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int error = pthread_create(thread, NULL, run, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!error)
        pthread_setname_np(*thread, name);
    return error;
}
