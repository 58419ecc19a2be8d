#include "profiler/base/quiet_signals.h"

#include "profiler/base/attributes.h"

#include <errno.h>
#include <time.h>

static const int numbers[] = {SIGPIPE, SIGXFSZ};

struct quiet_signals quiet_signals_begin(void)
{
    struct quiet_signals quiet;
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        sigaddset(&held, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &held, &quiet.mask);
    sigpending(&quiet.pending);
    return quiet;
}

void quiet_signals_end(const struct quiet_signals *quiet)
{
    int error = errno;
    sigset_t ours;
    sigemptyset(&ours);
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        if (!sigismember(&quiet->pending, numbers[i]))
            sigaddset(&ours, numbers[i]);
    while (sigtimedwait(&ours, NULL, &(struct timespec){0}) > 0)
        continue;
    pthread_sigmask(SIG_SETMASK, &quiet->mask, NULL);
    errno = error;
}
