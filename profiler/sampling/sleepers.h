/* Copies the stack of another thread that is blocked, without waking it. */
#ifndef PROFILER_SAMPLING_SLEEPERS_H
#define PROFILER_SAMPLING_SLEEPERS_H

#include "profiler/sampling/capture.h"

struct sleeper_finder {
    void *stack;     /* room for STACK_COPY_LIMIT bytes */
    bool has_failed; /* is set once the system has refused to show a thread */

    /* This spares a system call that a sandbox may forbid. It is only for a thread of the program,
     * under the registry's lock, which keeps it from ending. */
    bool reads_directly;
};

/* Returns false if the thread is running. The copy is good only if the thread's CPU clock has stood
 * still meanwhile. */
bool find_sleeper(struct sleeper_finder *finder, const struct sample_source *source,
                  struct sleeper *found);

#endif
