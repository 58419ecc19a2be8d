/* A write that fails can raise SIGPIPE or SIGXFSZ, which would kill the host. Between these two
 * calls the calling thread's are held back and then discarded. Any context. */
#ifndef PROFILER_BASE_QUIET_SIGNALS_H
#define PROFILER_BASE_QUIET_SIGNALS_H

#include <signal.h>

struct quiet_signals {
    sigset_t mask;
    sigset_t pending; /* from before, and so the host's own */
};

struct quiet_signals quiet_signals_begin(void);
void quiet_signals_end(const struct quiet_signals *quiet); /* keeps errno */

#endif
